//! A reply as it grows, in the order in which things happened. Streaming, crash recovery and
//! stored turns all build it the same way.

use crate::transcript::{TraceEvent, TraceKind};

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Thinking(TraceEvent),
    /// It stays where it first appeared, and shows its latest state.
    Plan(TraceEvent),
    Tool {
        call: Box<TraceEvent>,
        result: Option<Box<TraceEvent>>,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub parts: Vec<Part>,
}

impl Reply {
    pub fn from_events(events: Vec<TraceEvent>) -> Self {
        Self::from_stored("", events)
    }

    /// Interleaves a stored turn's text with its trace. Wick's traces have no offsets, so come first.
    pub fn from_stored(text: &str, trace: Vec<TraceEvent>) -> Self {
        let mut reply = Self::default();
        let mut shown = 0;
        for event in trace {
            if let Some(before) = text.get(shown..event.text_offset) {
                reply.push_text(before);
                shown = event.text_offset;
            }
            reply.push(event);
        }
        reply.push_text(&text[shown..]);
        reply
    }

    /// Returns the place of the part that changed.
    pub fn push(&mut self, event: TraceEvent) -> Option<usize> {
        let same_call =
            |part: &Part| matches!(part, Part::Tool { call, .. } if call.tool_use_id == event.tool_use_id);
        let known_call = || self.parts.iter().rposition(same_call).filter(|_| !event.tool_use_id.is_empty());
        match event.r#type {
            TraceKind::TextDelta => self.push_text(&event.text),
            TraceKind::Thinking => match self.parts.last_mut() {
                Some(Part::Thinking(thought)) => thought.text.push_str(&event.text),
                _ => self.parts.push(Part::Thinking(event)),
            },
            TraceKind::ToolUse | TraceKind::ToolResult => {
                let place = known_call();
                match (place.map(|place| &mut self.parts[place]), event.r#type) {
                    (Some(Part::Tool { call, .. }), TraceKind::ToolUse) => {
                        **call = TraceEvent { at: call.at, ..event }
                    }
                    (Some(Part::Tool { result, .. }), _) => *result = Some(Box::new(event)),
                    (_, TraceKind::ToolUse) => {
                        self.parts.push(Part::Tool { call: Box::new(event), result: None })
                    }
                    _ => {
                        let call = TraceEvent::of(TraceKind::ToolUse, String::new(), event.at);
                        let call = TraceEvent { tool_use_id: event.tool_use_id.clone(), ..call };
                        self.parts.push(Part::Tool { call: Box::new(call), result: Some(Box::new(event)) });
                    }
                }
                if place.is_some() {
                    return place;
                }
            }
            TraceKind::Plan => match self.parts.iter().position(|part| matches!(part, Part::Plan(_))) {
                Some(place) => {
                    self.parts[place] = Part::Plan(event);
                    return Some(place);
                }
                None => self.parts.push(Part::Plan(event)),
            },
            TraceKind::Raw => return None,
        }
        self.parts.len().checked_sub(1)
    }

    fn push_text(&mut self, more: &str) {
        match self.parts.last_mut() {
            Some(Part::Text(text)) => text.push_str(more),
            _ if more.is_empty() => {}
            _ => self.parts.push(Part::Text(more.to_owned())),
        }
    }

    /// The turn's text and its trace, as they are stored.
    pub fn into_stored(self) -> (String, Vec<TraceEvent>) {
        let (mut text, mut trace) = (String::new(), Vec::new());
        for part in self.parts {
            let events = match part {
                Part::Text(more) => {
                    if !text.is_empty() && !text.ends_with("\n\n") && !more.starts_with("\n\n") {
                        text.push_str("\n\n");
                    }
                    text.push_str(&more);
                    continue;
                }
                Part::Thinking(event) | Part::Plan(event) => vec![event],
                Part::Tool { call, result } => {
                    let call = TraceEvent { end_at: result.as_ref().map(|result| result.at), ..*call };
                    std::iter::once(call).chain(result.map(|result| *result)).collect()
                }
            };
            for event in events {
                trace.push(TraceEvent {
                    event_id: format!("e{}", trace.len()),
                    text_offset: text.len(),
                    ..event
                });
            }
        }
        (text, trace)
    }
}
