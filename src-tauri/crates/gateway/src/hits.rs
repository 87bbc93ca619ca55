//! Search results as the tools and the command line give them.

use sconce_engine::views::{Hit, HitPlace};
use sconce_model::note::NoteScope;
use sconce_model::search::Span;
use serde_json::{Value, json};

pub(crate) fn plain(spans: &[Span]) -> String {
    spans.iter().map(|span| span.text.as_str()).collect()
}

pub(crate) fn record(hit: &Hit) -> Value {
    let mut record = match &hit.place {
        HitPlace::Ticket { key, status } => json!({ "type": "ticket", "id": key.id, "status": status }),
        HitPlace::Note { scope: NoteScope::Ticket(key), id, .. } => {
            json!({ "type": "note", "id": id, "ticket_id": key.id })
        }
        HitPlace::Note { scope: NoteScope::Session(chat), id, .. } => {
            json!({ "type": "note", "id": id, "session_id": chat })
        }
        HitPlace::Chat { id, .. } => json!({ "type": "session", "id": id }),
    };
    record["project_id"] = json!(hit.project);
    (record["title"], record["excerpt"]) = (plain(&hit.title).into(), plain(&hit.excerpt).into());
    record
}
