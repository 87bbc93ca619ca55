use sconce_engine::views::{BulkChange, BulkDeletion, Origin, RepeatView, Upload};
use sconce_model::breakdown::TicketDraft;
use sconce_model::ids::{ProjectId, SessionId, TicketId, TicketKey, UploadId};
use sconce_model::pasted_list;
use sconce_model::repeat::Repeat;
use sconce_model::ticket::TicketPatch;
use sconce_model::view::SavedView;

use crate::download::Download;

commands! {
    /// One change, whole or absent. It says what it did, unless nothing changed.
    Person: tickets_change(project: ProjectId, ids: Vec<TicketId>, change: BulkChange) -> Option<String>
        = |engine, me| engine.planning().change(me, &project, &ids, &change);
    Person: tickets_start(project: ProjectId, ids: Vec<TicketId>) -> Vec<SessionId>
        = |engine, me| engine.planning().start(me, &Origin::window(), &project, &ids);
    Person: tickets_deletion(project: ProjectId, ids: Vec<TicketId>) -> BulkDeletion
        = |engine, me| engine.planning().deletion_preview(me, &project, &ids);
    /// Their chats stay. It says what it did.
    Person: tickets_delete(project: ProjectId, ids: Vec<TicketId>) -> String
        = |engine, me| engine.planning().delete(me, &project, &ids);
    Person: tickets_parse_list(text: String) -> Vec<String> = |_engine, _| pasted_list::titles(&text);
    Person: tickets_create(project: ProjectId, titles: Vec<String>, values: TicketPatch) -> Vec<TicketId>
        = |engine, me| engine.planning().create(me, &project, &titles, &values);
    /// Takes back the latest change to tickets or notes, and says what that was. One that is refused is dropped.
    Person: undo() -> Option<String> = |engine, me| engine.planning().undo(me);

    /// `add` are a draft's files.
    Person: ticket_files_edit(key: TicketKey, add: Vec<Upload>, remove: Vec<UploadId>) -> ()
        = |engine, me| engine.planning().edit_files(me, &key, &add, &remove);
    /// An image as a `data:` URL.
    Person: ticket_file_preview(key: TicketKey, id: UploadId) -> String
        = |engine, me| engine.uploads().preview_of_ticket(me, &key, &id);
    Person: ticket_file_download(key: TicketKey, id: UploadId) -> Download
        = |engine, me| engine.uploads().of_ticket(me, &key, &id).map(|(name, content)| Download::of(name, content));

    Person: breakdown_start(key: TicketKey, wish: String) -> SessionId
        = |engine, me| engine.breakdowns().start(me, &Origin::window(), &key, &wish);
    Person: breakdown_save(key: TicketKey, drafts: Vec<TicketDraft>) -> ()
        = |engine, me| engine.breakdowns().save(me, &key, drafts);
    Person: breakdown_accept(key: TicketKey, drafts: Vec<TicketDraft>) -> Vec<TicketId>
        = |engine, me| engine.breakdowns().accept(me, &key, drafts);
    Person: breakdown_discard(key: TicketKey) -> () = |engine, me| engine.breakdowns().discard(me, &key);

    Person, Early: view_list(project: ProjectId) -> Vec<SavedView> = |engine, me| engine.saved_views().list(me, &project);
    /// It replaces one of the same name.
    Person: view_save(project: ProjectId, view: SavedView) -> ()
        = |engine, me| engine.saved_views().save(me, &project, view);
    Person: view_delete(project: ProjectId, name: String) -> ()
        = |engine, me| engine.saved_views().delete(me, &project, &name);

    Person: repeat_list(project: ProjectId) -> Vec<RepeatView> = |engine, me| engine.repeats().list(me, &project);
    /// One with no id is new.
    Person: repeat_save(project: ProjectId, repeat: Repeat) -> ()
        = |engine, me| engine.repeats().save(me, &project, repeat);
    Person: repeat_delete(project: ProjectId, id: String) -> ()
        = |engine, me| engine.repeats().delete(me, &project, &id);
}
