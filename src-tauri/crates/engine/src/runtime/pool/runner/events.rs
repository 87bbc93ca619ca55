//! What each of an agent's events does.

use sconce_agents::{Agent, Command, Event};
use sconce_model::actor::Actor;
use sconce_model::agent::Decision;
use sconce_model::text;
use sconce_model::transcript::{TraceEvent, TraceKind};

use super::Runner;
use crate::core::events::EngineEvent;
use crate::core::log_failure;
use crate::guards::{holds, provider_holds};
use crate::runtime::following::TurnEvent;
use crate::runtime::pool::{Phase, Process, control, grants, launch};
use crate::runtime::types::ToolBrief;

impl Runner {
    pub(super) fn handle_event(&mut self, event: Event, agent: &Agent) {
        let now = self.runtime.config.clock.now();
        self.silence.follow(&event);
        if matches!(event, Event::ToolCalled(_)) {
            self.facts.has_acted = true;
            log_failure(provider_holds::note_answer(&self.runtime, &self.profile.login_key()));
        }
        match event {
            Event::TurnStarted { conversation, prompted } => {
                self.is_metered = prompted && self.offer.as_ref().is_some_and(|offer| !offer.is_command);
                self.work_goes_on = false;
                self.begin_reply(conversation, prompted, now);
                if prompted {
                    self.own_turns = 0;
                    self.is_held = false;
                } else {
                    self.guard_own_turn(agent);
                }
            }
            Event::Text(text) => self.record(TraceEvent::of(TraceKind::TextDelta, text, now)),
            Event::Thinking(text) => self.record(TraceEvent::of(TraceKind::Thinking, text, now)),
            Event::ToolCalled(call) => {
                let subject = text::clip(&text::one_line(&text::clip(&call.subject, 400)), 120);
                self.change(|process| {
                    process.tool = Some(ToolBrief { name: call.name.clone(), kind: call.kind, subject })
                });
                self.note_subagent_call(&call);
                self.record(TraceEvent::of_call(call, now));
            }
            Event::ToolFinished { id, output, is_error } => {
                self.change(|process| process.tool = None);
                self.runtime.publish(EngineEvent::FilesMayHaveChanged(self.chat.clone()));
                self.record(TraceEvent {
                    tool_use_id: id,
                    is_error,
                    ..TraceEvent::of(TraceKind::ToolResult, output, now)
                });
            }
            Event::Subagent { call, step } => self.record_subagent_step(call, step, now),
            Event::AllowingLasts => self.warn_that_allowing_lasts(),
            Event::Plan(steps) => {
                self.record(TraceEvent { steps, ..TraceEvent::of(TraceKind::Plan, String::new(), now) })
            }
            Event::Commands(commands) => {
                self.runtime.completions.set_commands(&self.profile.key, &self.cwd, commands)
            }
            Event::PermissionAsked(request) if launch::is_read_only(&self.runtime, &self.chat) => {
                agent.commands.send(Command::Answer { request: request.id, decision: Decision::Deny }).ok();
            }
            Event::PermissionAsked(request)
                if grants::is_granted(&self.runtime, &self.chat, &self.cwd, &request) =>
            {
                agent.commands.send(Command::Answer { request: request.id, decision: Decision::Allow }).ok();
            }
            Event::PermissionAsked(request) => {
                let handle = control::handle_of(&self.token, &request);
                self.reschedule(|process| process.view.requests.push(request.clone()));
                self.runtime.followers.tell(&self.chat, TurnEvent::Asked { handle, request });
            }
            Event::PermissionWithdrawn(id) => {
                self.reschedule(|process| process.view.requests.retain(|request| request.id != id));
            }
            Event::Background(commands) => self.reschedule(|process| {
                process.view.background = commands;
                if let Phase::IdleSince(since) = &mut process.phase {
                    *since = now;
                }
            }),
            Event::Usage(usage) => {
                let instance = self.runtime.store.index().settings.instance(&self.profile.key);
                let usage = instance.map_or(usage, |instance| instance.price.applied_to(usage));
                self.record_usage(usage);
            }
            Event::Context(context) => self.change(|process| process.view.context = Some(context)),
            Event::SettingsHeldBack => self.needs_new_process = true,
            Event::Compacted => self.say_it_compacted(),
            Event::Failing(cause) => self.note_failure(cause),
            Event::ToolsUnavailable => self.warn_of_tools(),
            Event::TurnEnded(outcome) => {
                if self.bring_home() {
                    self.end_turn(outcome, agent);
                }
            }
            Event::WorkGoesOn => self.keep_working(),
            Event::WorkEnded => {
                if !self.has_run_between_turns || self.bring_home() {
                    self.end_work(agent);
                }
            }
            Event::Bookmark(at) => self.note_bookmark(at),
            Event::Exited(_) => {}
        }
    }

    /// Stops a turn that the CLI started by itself, where a guard holds it.
    fn guard_own_turn(&mut self, agent: &Agent) {
        let (runtime, chat) = (&self.runtime, &self.chat);
        let admitted = runtime
            .write(&Actor::System, |tx| holds::admit_own_turn(tx, runtime.clock(), chat, self.own_turns));
        // A turn that cannot be counted must not run.
        let is_admitted = admitted.inspect_err(|error| tracing::warn!("{error}")).unwrap_or(false);
        if is_admitted {
            self.own_turns += 1;
        } else if self.is_held {
            // It would only go on starting them.
            self.change(Process::end);
        } else {
            agent.commands.send(Command::Interrupt).ok();
        }
        self.is_held = !is_admitted;
        if self.is_held {
            // Needs you already names the guard, which says more than the outcome would.
            self.facts.message = None;
            self.facts.unattended_source = None;
        }
    }
}
