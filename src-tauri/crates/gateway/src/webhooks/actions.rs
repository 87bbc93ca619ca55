//! Requests that a person waits for: a button's, and Send test.

use chrono::TimeDelta;
use schemars::JsonSchema;
use sconce_engine::Engine;
use sconce_engine::views::{AssigneeFilter, DeliveryRow, Outgoing, Receiver};
use sconce_model::actor::Actor;
use sconce_model::ids::{ProjectId, TicketKey};
use sconce_model::{Result, text};
use serde::Serialize;
use serde_json::Value;
use specta::Type;

use super::post::{json_of, post};

const MOST_ATTEMPTS: u32 = 3;
const LONGEST_PAUSE: TimeDelta = TimeDelta::seconds(10);

#[derive(Clone, Debug, Serialize, Type, JsonSchema)]
pub struct ActionResult {
    pub ok: bool,
    /// 0 where no answer came.
    pub status: u16,
    pub error: String,
    pub attempts: u32,
    /// The `message` of the receiver's JSON.
    pub message: String,
    #[serde(skip)]
    pub answer: Option<Value>,
}

pub async fn send_test(engine: &Engine, actor: &Actor, to: Receiver) -> Result<DeliveryRow> {
    let (outgoing, delivery) = engine.integrations().test(actor, &to)?;
    let (attempt, _) = post(engine, &outgoing).await;
    engine.blocking(move |engine| engine.integrations().log_test(&to, delivery, attempt)).await
}

pub async fn click_on_ticket(
    engine: &Engine,
    actor: &Actor,
    key: &TicketKey,
    button: &str,
) -> Result<ActionResult> {
    Ok(click(engine, &engine.integrations().ticket_action(actor, key, button)?).await)
}

/// Also gives how many tickets the filters match.
pub async fn click_on_board(
    engine: &Engine,
    actor: &Actor,
    project: &ProjectId,
    button: &str,
    assignee: &AssigneeFilter,
    statuses: &[String],
    text: &str,
) -> Result<(ActionResult, usize)> {
    let (outgoing, tickets) =
        engine.integrations().board_action(actor, project, button, assignee, statuses, text)?;
    Ok((click(engine, &outgoing).await, tickets))
}

async fn click(engine: &Engine, outgoing: &Outgoing) -> ActionResult {
    let mut attempts = 0;
    loop {
        attempts += 1;
        let (attempt, answer) = post(engine, outgoing).await;
        let again_at = attempt.again_at(attempts);
        if attempt.is_worth_repeating() && attempts < MOST_ATTEMPTS && again_at - attempt.at <= LONGEST_PAUSE
        {
            engine.clock().sleep_until(again_at).await;
            continue;
        }
        let answer = match answer {
            Some(answer) => json_of(answer).await,
            None => None,
        };
        let message = answer.as_ref().and_then(|answer| answer["message"].as_str()).unwrap_or_default();
        return ActionResult {
            ok: attempt.is_ok(),
            status: attempt.status.unwrap_or(0),
            error: attempt.problem().unwrap_or_default(),
            attempts,
            message: text::clip(message, text::LONGEST_LINE),
            answer,
        };
    }
}
