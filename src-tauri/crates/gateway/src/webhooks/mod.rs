//! Sending what the engine has put in the outbox, and what a person asks to be sent now.

mod actions;
mod post;

use std::collections::HashMap;

pub use actions::{ActionResult, click_on_board, click_on_ticket, send_test};
use chrono::TimeDelta;
use sconce_engine::views::{Receiver, Topic};
use sconce_engine::{Engine, EngineEvent, Listening, sleep_until_any};
use sconce_model::time::Time;
use tokio::task::{AbortHandle, JoinSet};

/// Keeps one courier for each enabled webhook.
pub(crate) async fn run_couriers(engine: Engine) {
    let (mut news, mut tasks) = (engine.subscribe(), JoinSet::new());
    let mut couriers: HashMap<Receiver, AbortHandle> = HashMap::new();
    loop {
        let wanted = engine.outbox().receivers();
        couriers.extract_if(|to, _| !wanted.contains(to)).for_each(|(_, courier)| courier.abort());
        while tasks.try_join_next().is_some() {}
        for to in wanted {
            couriers.entry(to.clone()).or_insert_with(|| tasks.spawn(courier(engine.clone(), to)));
        }
        if !news.about(&[Topic::Everything]).await {
            return;
        }
    }
}

/// After a failure the whole webhook pauses, so that a long queue does not hammer a dead receiver.
async fn courier(engine: Engine, to: Receiver) {
    let mut news = engine.subscribe();
    let (mut failures, mut paused_until, mut last_url) = (0, Time::default(), String::new());
    loop {
        let next = engine.outbox().next(&to);
        if let Some((.., outgoing)) = next.as_ref().filter(|(.., outgoing)| outgoing.url != last_url) {
            (failures, paused_until, last_url) = (0, Time::default(), outgoing.url.clone());
        }
        let due_at = next.as_ref().map(|(_, at, _)| paused_until.max(*at));
        if let Some((number, _, outgoing)) = next.filter(|_| due_at <= Some(engine.clock().now())) {
            let (attempt, _) = post::post(&engine, &outgoing).await;
            failures = if attempt.is_worth_repeating() { failures + 1 } else { 0 };
            paused_until = if failures > 0 { attempt.again_at(failures) } else { Time::default() };
            let to = to.clone();
            let record = move |engine: &Engine| {
                engine.outbox().record(&to, number, &outgoing.event_id, attempt, failures)
            };
            if let Err(error) = engine.blocking(record).await {
                tracing::warn!("{error}");
                paused_until = paused_until.max(engine.clock().now() + TimeDelta::minutes(1));
            }
            continue;
        }
        // No new delivery can end a pause, so a dead receiver's queue is not gone through at every write.
        let is_paused = due_at == Some(paused_until);
        let may_matter = |topic: &Topic| match topic {
            Topic::Delivery(_) => !is_paused,
            _ => matches!(topic, Topic::Project { .. } | Topic::Everything),
        };
        loop {
            tokio::select! {
                () = sleep_until_any(engine.clock(), due_at) => break,
                heard = news.recv() => match heard {
                    Ok(EngineEvent::Redelivering(of)) if of == to => break paused_until = Time::default(),
                    Ok(EngineEvent::Changed(topics)) if topics.iter().any(may_matter) => break,
                    Ok(_) => {}
                    Err(_) => break,
                },
            }
        }
    }
}
