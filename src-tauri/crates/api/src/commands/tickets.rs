use sconce_engine::views::{
    AssigneeFilter, BoardView, Card, HistoryPage, NewTicket, NoteList, NoteView, Page, SearchQuery,
    SearchResults, Slice, TicketBrief, TicketDeletion, TicketGraph, TicketList, TicketQuery, TicketView,
};
use sconce_model::auto_create::{AutoCreateRule, FirstMessage, Verdict};
use sconce_model::ids::{NoteId, ProjectId, SessionId, TicketId, TicketKey};
use sconce_model::note::{NotePatch, NoteScope};
use sconce_model::ticket::TicketPatch;
use sconce_model::view::{Grouping, Sort};

fn query<'a>(
    project: &'a ProjectId,
    assignee: &'a AssigneeFilter,
    text: &'a Option<String>,
) -> TicketQuery<'a> {
    TicketQuery { project, assignee, text: text.as_deref().unwrap_or_default() }
}

commands! {
    /// Columns and counts. Cards are fetched by column, and only for the columns that are shown.
    Person, Tickets: board_get(project: ProjectId, assignee: AssigneeFilter, text: Option<String>) -> BoardView
        = |engine, me| engine.views().board(me, query(&project, &assignee, &text));
    Person, Tickets: board_cards(project: ProjectId, status: String, assignee: AssigneeFilter, slice: Slice, text: Option<String>, sort: Sort) -> Page<Card>
        = |engine, me| engine.views().cards(me, query(&project, &assignee, &text), &status, &sort, slice);
    Person, Tickets: board_list(project: ProjectId, assignee: AssigneeFilter, text: Option<String>, sort: Sort, group: Grouping, slice: Slice) -> TicketList
        = |engine, me| engine.views().list(me, query(&project, &assignee, &text), &sort, &group, slice);
    /// All that the list, or one column, holds, in its order.
    Person: board_ids(project: ProjectId, assignee: AssigneeFilter, text: Option<String>, sort: Sort, group: Grouping, status: Option<String>) -> Vec<TicketId>
        = |engine, me| engine.views().ids(me, query(&project, &assignee, &text), &sort, &group, status.as_deref());
    Person, Tickets: board_graph(project: ProjectId, assignee: AssigneeFilter, text: Option<String>) -> TicketGraph
        = |engine, me| engine.views().graph(me, query(&project, &assignee, &text));
    /// For a picker: tickets whose id or title holds the text, newest first.
    Person: board_find(project: ProjectId, text: String, slice: Slice) -> Page<TicketBrief>
        = |engine, me| engine.board().find(me, &project, &text, slice);
    /// Which of these rules, saved or not, decides for the message.
    Person: board_try_rules(rules: Vec<AutoCreateRule>, message: FirstMessage) -> Verdict
        = |engine, _| engine.board().try_rules(rules, &message);

    Person: search(query: SearchQuery) -> SearchResults = |engine, me| engine.search().find(me, &query);

    Person: ticket_get(key: TicketKey) -> TicketView = |engine, me| engine.views().ticket(me, &key);
    Person: ticket_create(project: ProjectId, ticket: NewTicket) -> TicketView
        = |engine, me| engine.views().ticket(me, &engine.tickets().create(me, &project, ticket)?);
    /// `base` holds the values that the edit began from. A change to one since then is a `conflict`.
    Person: ticket_update(key: TicketKey, patch: TicketPatch, base: Option<TicketPatch>) -> TicketView
        = |engine, me| engine.planning().update_ticket(me, &key, &patch, base.as_ref())
            .and_then(|()| engine.views().ticket(me, &key));
    /// Also moves a chat here from another ticket.
    Person: ticket_attach(key: TicketKey, session: SessionId) -> TicketView
        = |engine, me| engine.tickets().attach(me, &key, &session)
            .and_then(|()| engine.views().ticket(me, &key));
    Person: ticket_detach(key: TicketKey, session: SessionId) -> TicketView
        = |engine, me| engine.tickets().detach(me, &key, &session)
            .and_then(|()| engine.views().ticket(me, &key));
    /// Newest first.
    Person: ticket_history(key: TicketKey, slice: Slice) -> HistoryPage
        = |engine, me| engine.history().of(me, &key, slice);
    Person: ticket_deletion(key: TicketKey) -> TicketDeletion
        = |engine, me| engine.deletion().ticket_preview(me, &key);
    /// It can be undone, unless its chats go too.
    Person: ticket_delete(key: TicketKey, with_chats: bool) -> () = |engine, me| match with_chats {
        true => engine.deletion().ticket(me, &key, true),
        false => engine.planning().delete(me, &key.project, std::slice::from_ref(&key.id)).map(drop),
    };
    /// Those of the words that are ids of tickets. That project's come first.
    Person: ticket_resolve(project: Option<ProjectId>, words: Vec<String>) -> Vec<TicketBrief>
        = |engine, me| engine.tickets().resolve(me, project.as_ref(), &words);

    /// The newest `limit` notes, and those of `also` however old they are.
    Person: note_list(scope: NoteScope, limit: u32, also: Vec<NoteId>) -> NoteList
        = |engine, me| engine.notes().latest(me, &scope, limit, &also);
    /// A note that is added in a chat's scope travels with that chat.
    Person: note_add(scope: NoteScope, values: NotePatch) -> NoteView
        = |engine, me| engine.notes().add(me, &scope, &values);
    /// `base` is the body that the edit began from. A change since then is a `conflict`.
    Person: note_update(scope: NoteScope, id: NoteId, patch: NotePatch, base: Option<String>) -> NoteView
        = |engine, me| engine.planning().update_note(me, &scope, &id, &patch, base.as_deref());
    Person: note_delete(scope: NoteScope, id: NoteId) -> ()
        = |engine, me| engine.planning().delete_note(me, &scope, &id);
}
