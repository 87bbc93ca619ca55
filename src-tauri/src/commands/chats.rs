use sconce_engine::views::{
    Block, ChatEdit, ChatQuery, ChatRow, ChatView, NewChat, Origin, Page, PoolStatus, Slice, TurnView,
};
use sconce_model::agent::Decision;
use sconce_model::ids::SessionId;

commands! {
    chat_list(query: ChatQuery, slice: Slice) -> Page<ChatRow>
        = |engine, me| engine.chats().list(me, &query, slice);
    chat_get(id: SessionId) -> ChatView = |engine, me| engine.chats().get(me, &id);
    chat_edit(id: SessionId, edit: ChatEdit) -> () = |engine, me| engine.chats().edit(me, &id, edit);
    /// Its transcript and loose notes go with it. Notes that it wrote on a ticket stay there.
    chat_delete(id: SessionId) -> () = |engine, me| engine.chats().delete(me, &id);

    chat_start(chat: NewChat) -> SessionId
        = |engine, me| engine.messages().start(me, &Origin::window(), chat);
    /// Queued if a turn is running.
    chat_send(id: SessionId, text: String) -> ()
        = |engine, me| engine.messages().send(me, &Origin::window(), &id, &text);
    /// Queues the unsent messages again.
    chat_retry(id: SessionId) -> () = |engine, me| engine.messages().retry(me, &id);
    /// Gives up on the messages that the agent does not have yet.
    chat_discard(id: SessionId) -> () = |engine, me| engine.messages().discard(me, &id);

    /// The last `limit` turns, oldest first, with the streaming reply among them.
    transcript_get(id: SessionId, limit: u32) -> Page<TurnView>
        = |engine, me| engine.transcripts().last(me, &id, limit);
    /// A tool call that was clipped, whole.
    transcript_tool(id: SessionId, turn: String, call: String) -> Block
        = |engine, me| engine.transcripts().tool_call(me, &id, &turn, &call);

    pool_status() -> PoolStatus = |engine, me| Ok(engine.agents().status(me));
    /// Ends the turn, or leaves the queue.
    agent_stop(id: SessionId) -> () = |engine, me| engine.agents().stop(me, &id);
    /// Ends the process, so that the next message starts a new one.
    agent_end(id: SessionId) -> () = |engine, me| engine.agents().end(me, &id);
    agent_answer(id: SessionId, request: String, decision: Decision) -> ()
        = |engine, me| engine.agents().answer(me, &id, &request, decision);
    agent_stop_background(id: SessionId, command: String) -> ()
        = |engine, me| engine.agents().stop_background(me, &id, &command);
}
