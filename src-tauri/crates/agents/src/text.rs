//! Text out of the CLIs' loosely shaped JSON. A missing field reads as empty, so new versions degrade gently.

use serde_json::Value;

pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A tool's arguments, as JSON text.
pub(crate) fn arguments(input: &Value) -> String {
    if input.is_null() { String::new() } else { input.to_string() }
}

/// What a tool acts on, under the names that the CLIs give that argument.
pub(crate) fn subject(input: &Value) -> Option<&str> {
    [
        "command",
        "file_path",
        "filePath",
        "filepath",
        "notebook_path",
        "pattern",
        "url",
        "query",
        "path",
        "description",
    ]
    .iter()
    .find_map(|name| input[name].as_str())
}

/// The text of a string, or of an array of content blocks.
pub(crate) fn content(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => {
            blocks.iter().map(content).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
        }
        Value::Object(block) => block.get("text").or(block.get("content")).map(content).unwrap_or_default(),
        _ => String::new(),
    }
}

/// A CLI's error for people. Some pass on the model API's JSON body whole.
pub(crate) fn error_message(error: &Value) -> String {
    let message = error.as_str().unwrap_or(string(&error["message"]));
    let body = message.find('{').and_then(|start| serde_json::from_str::<Value>(&message[start..]).ok());
    match (body.filter(|body| body["error"]["message"].is_string()), error["data"]["details"].as_str()) {
        (Some(body), _) => error_message(&body["error"]),
        (None, Some(details)) => details.to_owned(),
        (None, None) if message.is_empty() => "It gave no reason.".to_owned(),
        (None, None) => message.trim_start_matches("Internal error: ").to_owned(),
    }
}

pub(crate) fn diff(old: &str, new: &str) -> String {
    let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(old, new);
    diff.unified_diff().missing_newline_hint(false).to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn errors_lose_their_wrapping() {
        for (error, expected) in [
            (json!({"message": r#"{"type":"error","error":{"message":"No credit."}}"#}), "No credit."),
            (json!(r#"API Error: 400 {"error":{"message":"No credit."}}"#), "No credit."),
            (json!({"message": "Internal error: No credit."}), "No credit."),
            (json!({"message": "Internal error", "data": {"details": "No credit."}}), "No credit."),
            (json!({"message": "Expected {"}), "Expected {"),
            (json!(null), "It gave no reason."),
        ] {
            assert_eq!(error_message(&error), expected);
        }
    }

    #[test]
    fn content_keeps_only_text() {
        let blocks = json!([{"text": "a"}, {"type": "image", "data": "AAAA"}, {"content": {"text": "b"}}]);
        assert_eq!(content(&blocks), "a\nb");
    }

    #[test]
    fn a_diff_has_one_line_for_each_change() {
        assert_eq!(diff("a\nb", "a\nc"), "@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
    }
}
