//! JSON-RPC framing, shared by Codex and ACP.

use std::collections::HashMap;

use serde_json::{Value, json};

pub(crate) enum Incoming<'a, Purpose> {
    Reply(Purpose, Result<&'a Value, &'a Value>),
    Request { id: &'a Value, method: &'a str, params: &'a Value },
    Notification { method: &'a str, params: &'a Value },
}

/// Remembers why each request was sent, until its reply comes.
pub(crate) struct Calls<Purpose> {
    last_id: u64,
    waiting: HashMap<u64, Purpose>,
}

impl<Purpose> Calls<Purpose> {
    pub fn new() -> Self {
        Self { last_id: 0, waiting: HashMap::new() }
    }

    pub fn request(&mut self, purpose: Purpose, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.waiting.insert(self.last_id, purpose);
        json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
    }

    pub fn any_waiting(&self, matches: impl Fn(&Purpose) -> bool) -> bool {
        self.waiting.values().any(matches)
    }

    pub fn classify<'a>(&mut self, message: &'a Value) -> Option<Incoming<'a, Purpose>> {
        let params = &message["params"];
        Some(match (message["method"].as_str(), &message["id"]) {
            (Some(method), Value::Null) => Incoming::Notification { method, params },
            (Some(method), id) => Incoming::Request { id, method, params },
            (None, id) => {
                let error = &message["error"];
                let reply = if error.is_null() { Ok(&message["result"]) } else { Err(error) };
                Incoming::Reply(self.waiting.remove(&id.as_u64()?)?, reply)
            }
        })
    }
}

pub(crate) fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub(crate) fn reply(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub(crate) fn unsupported(id: &Value, method: &str) -> Value {
    let message = format!("Sconce does not support {method}");
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": message}})
}
