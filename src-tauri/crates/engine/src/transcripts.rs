//! Turns as the window shows them.

use sconce_model::actor::Actor;
use sconce_model::agent::{ToolCall, ToolKind};
use sconce_model::ids::SessionId;
use sconce_model::reply::{Part, Reply};
use sconce_model::transcript::{Role, TraceEvent, Turn, in_order_begun, strip_silent};
use sconce_model::{Error, Result, text};

use crate::access;
use crate::pool::LiveReply;
use crate::views::{Block, Page, TurnView, count};

const SHOWN_LINES: usize = 60;
const SHOWN_CHARACTERS: usize = 4000;

subject!(transcripts, Transcripts);

/// A turn, and for one that is not stored its parts so far, with their revision while it streams.
type Entry = (Turn, Option<(Reply, Option<u32>)>);

impl Transcripts<'_> {
    fn entries(&self, actor: &Actor, id: &SessionId) -> Result<Vec<Entry>> {
        access::chat(&self.engine.store.index(), actor, id)?;
        // In this order a reply that ends meanwhile is seen twice, and never missed.
        let streaming = self.engine.pool.live_reply(id).map(|live| (Some(live.revision), live));
        let unstored =
            || LiveReply::unfinished(self.engine, id).ok()?.filter(|live| !live.reply.parts.is_empty());
        let newest = streaming.or_else(|| Some((None, unstored()?)));
        let mut entries: Vec<Entry> =
            self.engine.store.turns(id)?.into_iter().map(|turn| (turn, None)).collect();
        if let Some((revision, live)) = newest
            && !entries.iter().any(|(turn, _)| turn.turn_id == live.turn.turn_id)
        {
            entries.push((live.turn, Some((live.reply, revision))));
        }
        in_order_begun(&mut entries, |(turn, _)| turn);
        Ok(entries)
    }

    fn reply(&self, id: &SessionId, turn: &Turn) -> Reply {
        // A damaged trace must not cost the turn's text.
        let trace = self.engine.store.trace(id, turn).inspect_err(|error| tracing::warn!("{error}"));
        Reply::from_stored(&turn.text, trace.unwrap_or_default())
    }

    pub fn last(&self, actor: &Actor, id: &SessionId, limit: u32) -> Result<Page<TurnView>> {
        let entries = self.entries(actor, id)?;
        let total = count(entries.len());
        let view = |(place, (turn, live)): (usize, Entry)| {
            let revision = live.as_ref().and_then(|(_, revision)| *revision);
            let reply = live.map_or_else(|| self.reply(id, &turn), |(reply, _)| reply);
            let silent = turn.role == Role::Assistant && is_silent(&reply);
            TurnView {
                key: key_of(&turn, place),
                role: turn.role,
                at: turn.ts,
                blocks: blocks(&reply, 0, silent),
                attachments: turn.attachments.into_iter().map(|attachment| attachment.name).collect(),
                source: turn.source,
                provider: turn.provider,
                interrupted: turn.interrupted,
                is_error: turn.is_error,
                silent,
                notice: turn.kind,
                revision,
            }
        };
        let items = entries.into_iter().enumerate().skip(total.saturating_sub(limit) as usize).map(view);
        Ok(Page { items: items.collect(), total })
    }

    pub fn tool_call(&self, actor: &Actor, id: &SessionId, turn_key: &str, call_id: &str) -> Result<Block> {
        let entry = self
            .entries(actor, id)?
            .into_iter()
            .enumerate()
            .find(|(place, (turn, _))| key_of(turn, *place) == turn_key);
        let reply =
            entry.map(|(_, (turn, live))| live.map_or_else(|| self.reply(id, &turn), |(reply, _)| reply));
        let whole = reply.unwrap_or_default().parts.into_iter().find_map(|part| match part {
            Part::Tool { call, result } if call.tool_use_id == call_id => {
                Some(tool_block(&call, result.as_deref(), str::to_owned))
            }
            _ => None,
        });
        whole.ok_or_else(|| Error::not_found("That tool call is no longer in the transcript."))
    }
}

fn key_of(turn: &Turn, place: usize) -> String {
    turn.turn_id.clone().unwrap_or_else(|| format!("at-{place}"))
}

fn first_text(reply: &Reply) -> Option<(usize, &str)> {
    reply.parts.iter().enumerate().find_map(|(place, part)| match part {
        Part::Text(text) => Some((place, text.as_str())),
        _ => None,
    })
}

pub(crate) fn is_silent(reply: &Reply) -> bool {
    first_text(reply).is_some_and(|(_, text)| strip_silent(text).is_some())
}

/// One block for each part from `from` on.
pub(crate) fn blocks(reply: &Reply, from: usize, silent: bool) -> Vec<Block> {
    let marked = first_text(reply).filter(|_| silent).map(|(place, _)| place);
    let block = |(place, part): (usize, &Part)| match part {
        Part::Text(text) => Block::Text {
            text: strip_silent(text).filter(|_| marked == Some(place)).unwrap_or(text).to_owned(),
        },
        Part::Thinking(thought) => Block::Thinking { text: thought.text.clone() },
        Part::Tool { call, result } => tool_block(call, result.as_deref(), clip),
    };
    reply.parts.iter().enumerate().skip(from).map(block).collect()
}

fn clip(whole: &str) -> String {
    let end = whole.match_indices('\n').nth(SHOWN_LINES - 1).map_or(whole.len(), |(at, _)| at + 1);
    text::clip(&whole[..end], SHOWN_CHARACTERS)
}

fn tool_block(call: &TraceEvent, result: Option<&TraceEvent>, shorten: impl Fn(&str) -> String) -> Block {
    let (kind, subject) =
        call.tool_kind.map_or_else(|| describe_wick_call(call), |kind| (kind, call.tool_subject.clone()));
    let mut clipped = false;
    let mut shown = |whole: &str| {
        let short = shorten(whole);
        clipped |= short != whole;
        short
    };
    Block::Tool {
        call: ToolCall {
            id: call.tool_use_id.clone(),
            name: call.tool_name.clone(),
            kind,
            subject: shown(&subject),
            input: shown(&call.tool_input),
        },
        output: result.map(|result| shown(&result.text)),
        is_error: result.is_some_and(|result| result.is_error),
        clipped,
    }
}

/// Wick's traces hold only a name and the arguments.
fn describe_wick_call(call: &TraceEvent) -> (ToolKind, String) {
    let (kind, argument) = match call.tool_name.as_str() {
        "Bash" => (ToolKind::Shell, "command"),
        "Read" => (ToolKind::Read, "file_path"),
        "Edit" | "Write" => (ToolKind::Edit, "file_path"),
        "Grep" | "Glob" => (ToolKind::Search, "pattern"),
        "WebFetch" => (ToolKind::Fetch, "url"),
        _ => return (ToolKind::Other, String::new()),
    };
    let input: serde_json::Value = serde_json::from_str(&call.tool_input).unwrap_or_default();
    (kind, input[argument].as_str().unwrap_or_default().to_owned())
}
