use sconce_engine::views::{ChangesView, FileDiff, LineComment};
use sconce_model::ids::SessionId;

commands! {
    changes_list(id: SessionId) -> ChangesView = |engine, me| engine.changes().list(me, &id);
    changes_diff(id: SessionId, key: String) -> FileDiff = |engine, me| engine.changes().diff(me, &id, &key);
    /// Sends the comments to the agent as one message.
    changes_comment(id: SessionId, comments: Vec<LineComment>) -> ()
        = |engine, me| engine.changes().comment(me, &id, comments);
}
