//! Turns as the window shows them.

use std::collections::HashSet;

use sconce_model::actor::Actor;
use sconce_model::agent::{ToolCall, ToolKind};
use sconce_model::ids::SessionId;
use sconce_model::reply::{Part, Reply};
use sconce_model::rewind::is_rewound;
use sconce_model::spending::Spent;
use sconce_model::transcript::{Role, TraceEvent, Turn, in_order_begun, strip_silent};
use sconce_model::{Error, Result, text};

use super::Runtime;
use super::pool::LiveReply;
use super::types::TurnView;
use crate::core::access;
use crate::core::events::Block;
use crate::core::paging::{Page, count};
use crate::guards::types::UsageView;
use crate::sessions::uploads;

const SHOWN_LINES: usize = 60;
const SHOWN_CHARACTERS: usize = 4000;
const FIRST_SEARCHED: usize = 16;

subject!(Transcripts, runtime: Runtime);

/// A turn, with its parts so far and their revision where it is not stored yet.
struct Entry {
    place: usize,
    is_rewound: bool,
    turn: Turn,
    unstored: Option<(Reply, Option<u32>)>,
}

impl Transcripts<'_> {
    /// The `limit` turns before the one at `before`, or the last ones, and how many there are in all.
    fn entries(
        &self,
        actor: &Actor,
        id: &SessionId,
        limit: usize,
        before: Option<usize>,
    ) -> Result<(Vec<Entry>, usize)> {
        let rewinds = access::chat(&self.runtime.store.index(), actor, id)?.rewinds.clone();
        // In this order a reply that ends meanwhile is seen twice, and never missed.
        let streaming = self.runtime.pool.live_reply(id).map(|live| (Some(live.revision), live));
        let unfinished =
            || LiveReply::unfinished(self.runtime, id).ok()?.filter(|live| !live.reply.parts.is_empty());
        let newest = streaming.or_else(|| Some((None, unfinished()?)));
        let logged = self.runtime.store.conversation(id)?;
        let mut replies = (0..logged.count())
            .rev()
            .map(|place| logged.turn(place))
            .filter(|turn| turn.role == Role::Assistant);
        let newest = newest
            .filter(|(_, live)| !replies.by_ref().take(2).any(|turn| turn.turn_id == live.turn.turn_id));

        let total = logged.count() + usize::from(newest.is_some());
        let entry = |place: usize| match newest.as_ref().filter(|_| place == logged.count()) {
            Some((revision, live)) => Entry {
                place,
                is_rewound: false,
                turn: live.turn.clone(),
                unstored: Some((live.reply.clone(), *revision)),
            },
            None => Entry { place, is_rewound: false, turn: logged.turn(place), unstored: None },
        };
        let end = before.map_or(total, |before| before.min(total));
        let start = end.saturating_sub(limit);
        // A reply moves up past the other turns before it, so whole runs that end in a reply are read.
        let is_reply =
            |place: &usize| *place == logged.count() || logged.turn(*place).role == Role::Assistant;
        let first = (0..start).rev().find(is_reply).map_or(0, |place| place + 1);
        let last = (end.saturating_sub(1)..total).find(is_reply).map_or(total, |place| place + 1);
        let mut entries: Vec<_> = (first..last).map(entry).collect();
        in_order_begun(&mut entries, |entry| &entry.turn);
        entries
            .iter_mut()
            .zip(first..)
            .for_each(|(entry, number)| entry.is_rewound = is_rewound(&rewinds, number));
        Ok((entries.into_iter().skip(start - first).take(end - start).collect(), total))
    }

    fn view(&self, id: &SessionId, entry: Entry, whole: bool) -> TurnView {
        let Entry { place, is_rewound, turn, unstored } = entry;
        let (reply, revision) = unstored.unwrap_or_else(|| {
            // A damaged trace must not cost the turn's text.
            let trace =
                self.runtime.store.trace(id, &turn, whole).inspect_err(|error| tracing::warn!("{error}"));
            (Reply::from_stored(&turn.text, trace.unwrap_or_default()), None)
        });
        let silent = turn.role == Role::Assistant && is_silent(&reply);
        TurnView {
            key: key_of(turn.turn_id.as_deref(), place),
            message_id: turn.message_id,
            role: turn.role,
            at: turn.ts,
            blocks: blocks(&reply, 0, silent, if whole { str::to_owned } else { clip }),
            attachments: turn.attachments.iter().filter_map(uploads::view).collect(),
            source: turn.source,
            provider: turn.provider,
            interrupted: turn.interrupted,
            is_error: turn.is_error,
            silent,
            notice: turn.kind,
            usage: turn.usage.and_then(|usage| UsageView::of(Spent::in_turn(Some(usage)))),
            is_rewound,
            has_changes: turn.role == Role::Assistant
                && turn.checkpoint.is_some_and(|checkpoint| checkpoint.has_changes()),
            revision,
        }
    }

    /// Turns are numbered from 0, and keep their numbers once the reply that follows them has begun.
    pub fn page(
        &self,
        actor: &Actor,
        id: &SessionId,
        limit: u32,
        before: Option<u32>,
    ) -> Result<Page<TurnView>> {
        let (entries, total) =
            self.entries(actor, id, limit as usize, before.map(|before| before as usize))?;
        Ok(Page {
            items: entries.into_iter().map(|entry| self.view(id, entry, false)).collect(),
            total: count(total),
        })
    }

    /// The turn that has this key, and its number. It looks from the end, where most of what is asked for is.
    fn find(&self, actor: &Actor, id: &SessionId, key: &str) -> Result<Option<(usize, Entry)>> {
        let (mut limit, mut before) = (FIRST_SEARCHED, None);
        while before != Some(0) {
            let (entries, total) = self.entries(actor, id, limit, before)?;
            let first = before.unwrap_or(total).min(total) - entries.len();
            let has_key = |(_, entry): &(_, Entry)| key_of(entry.turn.turn_id.as_deref(), entry.place) == key;
            if let Some((place, entry)) = entries.into_iter().enumerate().rfind(has_key) {
                return Ok(Some((first + place, entry)));
            }
            (limit, before) = (limit * 2, Some(first));
        }
        Ok(None)
    }

    /// The number of the turn that has this key.
    pub(crate) fn number_of(&self, actor: &Actor, id: &SessionId, key: &str) -> Result<usize> {
        let number = self.find(actor, id, key)?.map(|(number, _)| number);
        number.ok_or_else(|| Error::not_found("That turn is no longer in the transcript."))
    }

    pub fn whole(&self, actor: &Actor, id: &SessionId) -> Result<Vec<TurnView>> {
        Ok(self
            .entries(actor, id, usize::MAX, None)?
            .0
            .into_iter()
            .map(|entry| self.view(id, entry, true))
            .collect())
    }

    pub fn tool_call(&self, actor: &Actor, id: &SessionId, turn_key: &str, call_id: &str) -> Result<Block> {
        let turn = self.find(actor, id, turn_key)?.map(|(_, entry)| self.view(id, entry, true));
        let is_wanted = |block: &Block| matches!(block, Block::Tool { call, .. } if call.id == call_id);
        let blocks = turn.map(|turn| self.with_subagents(id, turn_key, turn.blocks)).unwrap_or_default();
        let whole = blocks.into_iter().map(|(_, block)| block).find(is_wanted);
        whole.ok_or_else(|| Error::not_found("That tool call is no longer in the transcript."))
    }

    /// What the subagent that this call started has done so far.
    pub fn subagent(
        &self,
        actor: &Actor,
        id: &SessionId,
        turn_key: &str,
        call_id: &str,
    ) -> Result<Vec<Block>> {
        access::chat(&self.runtime.store.index(), actor, id)?;
        let reply = Reply::from_events(self.runtime.store.subagent_steps(id, turn_key, call_id)?);
        Ok(blocks(&reply, 0, false, clip))
    }

    /// A turn's blocks, with the whole work of each subagent after its call. Each comes with its depth.
    pub(crate) fn with_subagents(
        &self,
        id: &SessionId,
        turn_key: &str,
        own: Vec<Block>,
    ) -> Vec<(usize, Block)> {
        let mut waiting: Vec<_> = own.into_iter().rev().map(|block| (0, block)).collect();
        let mut all = Vec::new();
        // A log that was edited by hand could name itself.
        let mut opened = HashSet::new();
        while let Some((depth, block)) = waiting.pop() {
            if let Block::Tool { call, .. } = &block
                && call.kind == ToolKind::Subagent
                && opened.insert(call.id.clone())
            {
                let steps = self.runtime.store.subagent_steps(id, turn_key, &call.id);
                let steps = steps.inspect_err(|error| tracing::warn!("{error}")).unwrap_or_default();
                let work = blocks(&Reply::from_events(steps), 0, false, str::to_owned);
                waiting.extend(work.into_iter().rev().map(|block| (depth + 1, block)));
            }
            all.push((depth, block));
        }
        all
    }
}

pub(crate) fn key_of(turn_id: Option<&str>, place: usize) -> String {
    turn_id.map(str::to_owned).unwrap_or_else(|| format!("at-{place}"))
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
pub(crate) fn blocks(reply: &Reply, from: usize, silent: bool, shorten: fn(&str) -> String) -> Vec<Block> {
    let marked = first_text(reply).filter(|_| silent).map(|(place, _)| place);
    let block = |(place, part): (usize, &Part)| match part {
        Part::Text(text) => Block::Text {
            text: strip_silent(text).filter(|_| marked == Some(place)).unwrap_or(text).to_owned(),
        },
        Part::Thinking(thought) => Block::Thinking { text: thought.text.clone() },
        Part::Plan(plan) => Block::Plan { steps: plan.steps.clone() },
        Part::Tool { call, result } => tool_block(call, result.as_deref(), shorten),
    };
    reply.parts.iter().enumerate().skip(from).map(block).collect()
}

pub(crate) fn clip(whole: &str) -> String {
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
            diff: (!call.tool_diff.is_empty()).then(|| shown(&call.tool_diff)),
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
