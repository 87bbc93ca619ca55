//! Checks that other tests run on the process that they have, since starting a CLI is slow.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use sconce_agents::{Command, Event, Outcome, Prompt, PromptFile};
use sconce_model::agent::ProviderKind::{Claude, Codex, Gemini, Opencode};
use sconce_model::agent::{Ask, Decision, Response, StepState, ToolKind};

use crate::rig::{Chat, Rig};

const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/// For a mode in which edits run unasked.
pub async fn edits_show_as_diffs(rig: &Rig, chat: &mut Chat) {
    let path = rig.launch.cwd.join("log.txt");
    fs::write(&path, "one\ntwo\n").unwrap();
    for (step, diff) in [
        ("EDIT log.txt two => 2", "@@ -1,2 +1,2 @@\n one\n-two\n+2\n"),
        ("WRITE log.txt one", "@@ -1,2 +1 @@\n one\n-2\n"),
    ] {
        // Claude may refuse to change a file that it has not read.
        let read = if rig.launch.cli.kind == Claude { "READ log.txt\n" } else { "" };
        chat.say(&format!("{read}{step}")).await;
        let (call, _, is_error) = chat.last_call();
        assert_eq!((call.kind, call.diff.as_deref(), is_error), (ToolKind::Edit, Some(diff), false));
        assert_eq!(rig.launch.cwd.join(&call.subject), path);
        assert!(
            chat.calls().all(|call| call.kind != ToolKind::Edit || call.diff.is_some()),
            "{:#?}",
            chat.seen
        );
    }
    assert_eq!(rig.read("log.txt").unwrap(), "one\n");
}

pub async fn a_checklist_replaces_its_tool_row(rig: &Rig, chat: &mut Chat) {
    // Gemini reports only how many steps there are.
    if rig.launch.cli.kind == Gemini {
        return;
    }
    chat.say("PLAN [>] Trim | [ ] Light\nPLAN [x] Trim | [>] Light").await;
    let plans = chat.seen.iter().filter_map(|event| match event {
        Event::Plan(steps) => Some(steps.iter().map(|step| (&*step.text, step.state)).collect::<Vec<_>>()),
        _ => None,
    });
    let expected = [
        [("Trim", StepState::Active), ("Light", StepState::Pending)],
        [("Trim", StepState::Done), ("Light", StepState::Active)],
    ];
    assert_eq!(plans.collect::<Vec<_>>(), expected);
    assert_eq!(chat.calls().count(), 0);
}

pub async fn questions_wait_for_a_person(rig: &Rig, chat: &mut Chat) {
    let kind = rig.launch.cli.kind;
    if !matches!(kind, Claude | Codex) {
        return;
    }
    chat.prompt("ASK Which oil? | Whale | Colza && [many] Which nights? | Monday | Friday");
    let request = chat.question().await;
    let Ask::Questions { questions } = &request.ask else { panic!("{request:?}") };
    let asked: Vec<_> =
        questions.iter().map(|one| (&*one.text, &*one.options[1].label, one.multiple)).collect();
    assert_eq!(asked, [("Which oil?", "Colza", false), ("Which nights?", "Friday", kind == Claude)]);
    let answers = vec![vec!["Paraffin".into()], vec!["Monday".into(), "Friday".into()]];
    for response in [Response::Revise { feedback: "Fits no question".into() }, Response::Answers { answers }]
    {
        chat.send(Command::Respond { request: request.id.clone(), response });
    }
    assert_eq!(chat.outcome().await, Outcome::Completed);
    let (heard, (_, output, is_error)) = (chat.texts().concat(), chat.last_call());
    assert!(
        ["Paraffin", "Monday", "Friday"].iter().all(|word| heard.contains(word) && output.contains(word))
    );
    assert!(!is_error);

    chat.decide("ASK Which wick? | Flat | Round", Decision::Deny).await;
    let (_, output, is_error) = chat.last_call();
    assert_eq!((output, is_error), ("The user chose not to answer.", true));
}

/// For Full access.
pub async fn a_plan_waits_for_a_person(rig: &Rig, chat: &mut Chat) {
    if !matches!(rig.launch.cli.kind, Claude | Gemini) {
        return;
    }
    chat.prompt(r"PROPOSE # Relight\n1. Climb");
    let request = chat.question().await;
    assert_eq!(request.ask, Ask::Plan { plan: "# Relight\n1. Climb\n".into() });
    let response = Response::Revise { feedback: "Bring matches".into() };
    chat.send(Command::Respond { request: request.id, response });
    assert_eq!(chat.outcome().await, Outcome::Completed);
    assert!(rig.model.last_request().mentions("Bring matches"));
    assert!(!chat.texts().concat().contains("MODE_UPDATE"));

    let request = chat.decide("PROPOSE Matches first", Decision::Allow).await;
    assert_eq!(request.ask, Ask::Plan { plan: "Matches first\n".into() });
    assert!(chat.texts().concat().contains("approved"), "{:#?}", chat.seen);
}

/// For Ask mode. The caller goes on to show that an edit still asks.
pub async fn the_mode_outlasts_an_approved_plan(rig: &Rig, chat: &mut Chat) {
    if !matches!(rig.launch.cli.kind, Claude | Gemini) {
        return;
    }
    chat.prompt("PROPOSE Climb\nSHELL touch unasked");
    // Gemini also asks before it starts to plan, and before it writes the plan.
    loop {
        let request = chat.question().await;
        chat.send(Command::Answer { request: request.id, decision: Decision::Allow });
        if request.ask != Ask::Permission {
            break;
        }
    }
    let request = chat.question().await;
    assert_eq!(request.call.subject, "touch unasked");
    chat.interrupt().await;
}

/// For a mode that asks before a file outside the project is read.
pub async fn attachments_reach_the_model(rig: &Rig, chat: &mut Chat) {
    let folder = rig.root.join("uploads");
    fs::create_dir(&folder).unwrap();
    let file = |name: &str, mime: &str, content: &[u8]| {
        fs::write(folder.join(name), content).unwrap();
        PromptFile { name: name.into(), path: folder.join(name), mime: mime.into() }
    };
    let other = file("other.txt", "text/plain", b"Not attached");
    let files = vec![
        file("lamp.png", "image/png", &BASE64_STANDARD.decode(PIXEL).unwrap()),
        file("tides.txt", "text/plain", b"High water at noon"),
    ];
    chat.seen.clear();
    chat.send(Command::Prompt(Prompt { text: "READ".into(), files }));
    assert_eq!(chat.outcome().await, Outcome::Completed);
    assert!(chat.texts().concat().contains("High water at noon"), "{:#?}", chat.seen);
    let images: Vec<_> =
        rig.model.last_request().messages.into_iter().filter_map(|part| part.image).collect();
    assert_eq!(images, ["image/png"]);

    let read_other = format!("READ {}", other.path.display());
    if rig.launch.cli.kind == Gemini {
        chat.say(&read_other).await;
    } else {
        chat.decide(&read_other, Decision::Deny).await;
    }
    assert!(!rig.model.last_request().mentions("Not attached"));
}

pub fn add_project_command(rig: &Rig) {
    let folder = if rig.launch.cli.kind == Claude { ".claude/commands" } else { ".opencode/commands" };
    let folder = rig.launch.cwd.join(folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("hail.md"), "TEXT Ahoy $ARGUMENTS").unwrap();
}

/// As the first prompt, after [`add_project_command`].
pub async fn a_slash_command_is_listed_and_runs(rig: &Rig, chat: &mut Chat) {
    let (name, reply) = match rig.launch.cli.kind {
        Codex => ("review", "Looks sound"),
        Gemini => ("about", "Gemini CLI Info"),
        _ => ("hail", "Ahoy TEXT Looks sound"),
    };
    let said = chat.say(&format!("/{name} TEXT Looks sound")).await;
    assert!(said.starts_with(reply) && said.matches(reply).count() == 1, "{said}");
    let lists_it =
        |event: &Event| matches!(event, Event::Commands(all) if all.iter().any(|one| one.name == name));
    assert!(chat.seen.iter().any(lists_it), "{:#?}", chat.seen);
}

/// Last, since the model forgets the conversation.
pub async fn the_clis_own_commands_answer(rig: &Rig, chat: &mut Chat) {
    let kind = rig.launch.cli.kind;
    if kind == Claude {
        let cost = chat.say("/cost").await;
        assert!(cost.starts_with("```\n") && cost.contains("Total duration"), "{cost}");
    }
    if kind == Codex {
        chat.prompt("/review SLOW Reading");
        chat.until(|event| matches!(event, Event::TurnStarted { .. }).then_some(())).await;
        chat.interrupt().await;
    }
    if kind != Gemini {
        // opencode shows the summary itself.
        let reply = if kind == Opencode { "Scripted title" } else { "Compacted the conversation." };
        assert_eq!(chat.say("/compact").await, reply);
    }
    if kind == Claude {
        let before = chat.conversation();
        assert!(chat.say("/clear").await.starts_with("Cleared"));
        assert_ne!(chat.conversation(), before);
    }
    assert_eq!(chat.say("TEXT Still here").await, "Still here");
}
