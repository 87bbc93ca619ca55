//! An agent's request in plain words, for a terminal or a channel.

use sconce_model::agent::{Ask, PermissionRequest, Question, ToolKind};

/// A sentence, and exactly what it is about.
pub(crate) fn describe(request: &PermissionRequest) -> (String, String) {
    let call = &request.call;
    match &request.ask {
        Ask::Plan { plan } => ("The agent wants to go ahead with this plan.".to_owned(), plan.clone()),
        Ask::Questions { questions } => {
            let line = |question: &Question| {
                let options: Vec<_> = question.options.iter().map(|option| &*option.label).collect();
                if options.is_empty() {
                    question.text.clone()
                } else {
                    format!("{} ({})", question.text, options.join(", "))
                }
            };
            (
                "The agent has a question.".to_owned(),
                questions.iter().map(line).collect::<Vec<_>>().join("\n"),
            )
        }
        Ask::Permission => {
            let wish = match call.kind {
                ToolKind::Shell => "run a command".to_owned(),
                ToolKind::Edit => "change a file".to_owned(),
                ToolKind::Read => "read a file".to_owned(),
                ToolKind::Fetch => "fetch a page".to_owned(),
                _ => format!("use {}", call.name),
            };
            let subject = if call.subject.is_empty() { &call.input } else { &call.subject };
            let detail =
                [subject].into_iter().chain(&call.diff).map(String::as_str).collect::<Vec<_>>().join("\n");
            (format!("The agent wants to {wish}."), detail)
        }
    }
}
