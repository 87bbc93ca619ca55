use std::path::Path;

use sconce_engine::views::{
    Answer, Block, ChatEdit, ChatQuery, ChatRow, ChatView, Composing, NewChat, Origin, Page, PoolStatus,
    Slice, TerminalCommand, TerminalConversation, TurnView, Upcoming, Upload,
};
use sconce_model::agent::{Response, SlashCommand};
use sconce_model::ids::{MessageId, ProjectId, SessionId, UploadId};

use crate::download::Download;

commands! {
    Person: chat_list(query: ChatQuery, slice: Slice) -> Page<ChatRow>
        = |engine, me| engine.views().chats(me, &query, slice);
    Person: chat_recent(limit: u32) -> Vec<ChatRow> = |engine, me| Ok(engine.views().recent_chats(me, limit));
    Person: chat_get(id: SessionId) -> ChatView = |engine, me| engine.views().chat(me, &id);
    Person: chat_edit(id: SessionId, edit: ChatEdit) -> () = |engine, me| engine.chats().edit(me, &id, edit);
    /// Its transcript and loose notes go with it. Notes that it wrote on a ticket stay there.
    Person: chat_delete(id: SessionId) -> () = |engine, me| engine.deletion().chat(me, &id);

    Person: chat_start(chat: NewChat) -> SessionId = |engine, me| engine.early_starts().start_chat(me, chat);
    /// Queued if a turn is running.
    Person: chat_send(id: SessionId, text: String, files: Option<Vec<Upload>>) -> ()
        = |engine, me| engine.messages().send(me, &Origin::window(), &id, &text, &files.unwrap_or_default());
    /// Queues the unsent messages again. With none, sends those of a failed or stopped turn again.
    Person: chat_retry(id: SessionId) -> () = |engine, me| engine.agents().retry(me, &id);
    /// Gives up on these messages, if the agent does not have them yet.
    Person: chat_discard(id: SessionId, messages: Vec<MessageId>) -> ()
        = |engine, me| engine.agents().discard_only(me, &id, &messages);

    /// An empty chat on the same ticket, set up like this one.
    Person: chat_continue(id: SessionId) -> SessionId
        = |engine, me| engine.handover().fresh_chat(me, &Origin::window(), &id);
    /// Ends the chat's process, and gives the CLI's resume command.
    OwnerWithCommands: chat_terminal(id: SessionId) -> TerminalCommand
        = |engine, me| engine.handover().terminal(me, &id);
    /// As markdown.
    Person: chat_export(id: SessionId) -> Download
        = |engine, me| engine.handover().markdown(me, &id).map(|(name, markdown)| Download::of(name, markdown));
    /// Adds what was said in a terminal to the transcript, if the chat's conversation is in one.
    Person: chat_catch_up(id: SessionId) -> () = |engine, me| engine.terminal_conversations().catch_up(me, &id);
    /// The conversations in the project's folder that are not chats yet.
    Owner: terminal_conversation_list(project: ProjectId) -> Vec<TerminalConversation>
        = |engine, me| engine.terminal_conversations().list(me, &project);
    Owner: terminal_conversation_import(project: ProjectId, conversations: Vec<String>) -> Vec<SessionId>
        = |engine, me| engine.terminal_conversations().import(me, &project, &conversations, None);

    Person: upload_add(name: String, base64: String) -> Upload
        = |engine, me| engine.uploads().add_base64(me, &name, &base64);
    /// It reads any file of the host.
    OwnerWithCommands: upload_add_file(path: String) -> Upload
        = |engine, me| engine.uploads().add_file(me, Path::new(&path));
    Person: upload_discard(id: UploadId) -> () = |engine, me| engine.uploads().discard(me, &id);
    /// An image as a `data:` URL. With no chat, one that belongs to a draft.
    Person: upload_preview(chat: Option<SessionId>, id: UploadId) -> String
        = |engine, me| engine.uploads().preview(me, chat.as_ref(), &id);

    /// Best first, relative to the folder. A folder ends in `/`.
    Person: complete_paths(composing: Composing, typed: String) -> Vec<String>
        = |engine, me| engine.completion().paths(me, &composing, &typed);
    Person: complete_commands(composing: Composing, provider: String) -> Vec<SlashCommand>
        = |engine, me| engine.completion().commands(me, &composing, &provider);

    /// The `limit` turns before number `before`, or the last ones with the streaming reply among them.
    /// Oldest first. Turns are numbered from 0.
    Person: transcript_get(id: SessionId, limit: u32, before: Option<u32>) -> Page<TurnView>
        = |engine, me| engine.transcripts().page(me, &id, limit, before);
    /// A tool call that was clipped, whole.
    Person: transcript_tool(id: SessionId, turn: String, call: String) -> Block
        = |engine, me| engine.transcripts().tool_call(me, &id, &turn, &call);
    /// What the subagent that this call started has done so far.
    Person: transcript_subagent(id: SessionId, turn: String, call: String) -> Vec<Block>
        = |engine, me| engine.transcripts().subagent(me, &id, &turn, &call);

    Person: pool_status() -> PoolStatus = |engine, me| Ok(engine.agents().status(me));
    /// Starts the agent for a message that is being typed, or keeps it waiting. False where none can start yet.
    Person, OpenEnded: agent_start_early(upcoming: Upcoming) -> bool = |engine, me| engine.early_starts().start(me, &upcoming);
    /// Ends that agent, unless its message was sent.
    Person: agent_end_early() -> () = |engine, me| engine.early_starts().end(me);
    /// Ends the turn, or leaves the queue.
    Person: agent_stop(id: SessionId) -> () = |engine, me| engine.agents().stop(me, &id);
    /// Ends the process, so that the next message starts a new one.
    Person: agent_end(id: SessionId) -> () = |engine, me| engine.agents().end(me, &id);
    Person: agent_answer(id: SessionId, request: String, decision: Answer) -> ()
        = |engine, me| engine.agents().answer(me, &id, &request, decision);
    Person: agent_allow_patterns(id: SessionId, request: String, patterns: Vec<String>) -> ()
        = |engine, me| engine.agents().allow_patterns(me, &id, &request, patterns);
    Person: agent_respond(id: SessionId, request: String, response: Response) -> ()
        = |engine, me| engine.agents().respond(me, &id, &request, response);
    Person: agent_stop_background(id: SessionId, command: String) -> ()
        = |engine, me| engine.agents().stop_background(me, &id, &command);
}
