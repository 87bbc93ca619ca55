//! Days in the outbox. The test is the courier here; tests/outside has the real one.

use chrono::TimeDelta;
use sconce_engine::views::*;
use sconce_model::delivery::Attempt;
use sconce_model::ids::TicketKey;
use serde_json::{Value, json};

use crate::rig::*;

pub fn wired(rig: &Rig) -> (Receiver, TicketKey) {
    let project = rig.project("shop");
    let webhooks =
        json!({"webhooks": [{"id": "w", "url": "http://127.0.0.1/never-dialled", "enabled": true}]});
    let patch =
        ProjectPatch { integrations: serde_json::from_value(webhooks).unwrap(), ..Default::default() };
    rig.projects().update(&rig.me, &project, patch).unwrap();
    let key = rig.ticket(&project, "0");
    (Receiver { project, webhook: "w".into() }, key)
}

/// Waits until the next delivery is due, answers it, and gives its ticket's title.
fn answer(rig: &Rig, to: &Receiver, status: u16, failures: u32) -> Option<String> {
    let (number, due, outgoing) = rig.outbox().next(to)?;
    rig.advance((due - rig.clock().now()).max(TimeDelta::zero()));
    let attempt = Attempt { at: rig.clock().now(), status: Some(status), ..Attempt::default() };
    rig.outbox().record(to, number, &outgoing.event_id, attempt, failures).unwrap();
    Some(serde_json::from_str::<Value>(&outgoing.body).unwrap()["ticket"]["title"].as_str()?.to_owned())
}

fn accept_all(rig: &Rig, to: &Receiver) -> Vec<String> {
    std::iter::from_fn(|| answer(rig, to, 200, 0)).collect()
}

fn log(rig: &Rig, to: &Receiver) -> Vec<DeliveryRow> {
    rig.integrations().deliveries(&rig.me, to, Slice { offset: 0, limit: 100 }).unwrap().items
}

#[test]
fn a_day_of_downtime_and_a_restart_lose_nothing() {
    let mut rig = Rig::new();
    let (to, key) = wired(&rig);
    for hour in 1..=24 {
        assert_eq!(answer(&rig, &to, 503, hour).unwrap(), "0", "later events wait their turn");
        rig.update(&key, json!({"title": hour.to_string()})).unwrap();
        rig.advance(TimeDelta::hours(1));
    }
    rig.reopen();
    assert_eq!(accept_all(&rig, &to), (0..=24).map(|hour| hour.to_string()).collect::<Vec<_>>());
}

#[test]
fn pauses_grow_and_a_stuck_ticket_holds_up_no_other() {
    let rig = Rig::new();
    let (to, _) = wired(&rig);
    let pause = |failures| {
        answer(&rig, &to, 500, failures);
        let row = &log(&rig, &to)[0];
        (row.next_at.unwrap() - row.at).num_seconds()
    };
    assert_eq!((1..=6).map(pause).collect::<Vec<_>>(), [1, 5, 25, 120, 300, 300]);
    rig.ticket(&to.project, "Other");
    assert_eq!(accept_all(&rig, &to), ["Other", "0"]);
}

#[test]
fn it_gives_up_only_after_three_days_and_ten_failures_and_can_redeliver() {
    let rig = Rig::new();
    let (to, key) = wired(&rig);
    rig.update(&key, json!({"title": "Old"})).unwrap();
    rig.advance(TimeDelta::days(30));
    rig.update(&key, json!({"title": "Recent"})).unwrap();
    for failures in 1..=10 {
        assert_eq!(answer(&rig, &to, 503, failures).unwrap(), "0");
    }
    assert_eq!(accept_all(&rig, &to), ["Recent"]);
    let old = log(&rig, &to).remove(1);
    assert_eq!((old.ok, old.next_at, old.error.as_deref()), (false, None, Some("It answered 503.")));

    rig.integrations().redeliver(&rig.me, old.number.into()).unwrap();
    assert_eq!(accept_all(&rig, &to), ["Old"]);
    assert_eq!(log(&rig, &to)[0].event_id, old.event_id);
}

#[test]
fn the_log_keeps_the_last_fifty() {
    let rig = Rig::new();
    let (to, key) = wired(&rig);
    for number in 1..=55 {
        rig.update(&key, json!({"title": number.to_string()})).unwrap();
    }
    assert_eq!(accept_all(&rig, &to).len(), 56);
    assert_eq!(log(&rig, &to).len(), 50);
}

#[test]
fn so_does_that_of_a_receiver_that_stays_dead() {
    let rig = Rig::new();
    let (to, key) = wired(&rig);
    for month in 0..2 {
        for number in 1..=40 {
            rig.update(&key, json!({"title": format!("{month} {number}")})).unwrap();
        }
        rig.advance(TimeDelta::days(30));
        answer(&rig, &to, 503, 10).unwrap();
    }
    assert_eq!(files_in(&rig.data("outbox")).len(), 50);
}

#[test]
fn where_nothing_sends_only_the_newest_thousand_wait_longer_than_thirty_days() {
    let mut rig = Rig::new();
    let (to, key) = wired(&rig);
    let delivery = std::fs::read(rig.data("outbox/1.json")).unwrap();
    (2..=1100).for_each(|number| put(rig.data(format!("outbox/{number}.json")), &delivery));
    rig.reopen();
    let files_after = |days: i64| {
        rig.advance(TimeDelta::days(days));
        rig.update(&key, json!({"title": days.to_string()})).unwrap();
        files_in(&rig.data("outbox")).len()
    };
    assert_eq!(files_after(29), 1101);
    assert_eq!(files_after(2), 1 + 1000 + 50);

    let oldest = rig.integrations().deliveries(&rig.me, &to, Slice { offset: 1050, limit: 1 }).unwrap();
    assert!(oldest.items[0].error.as_ref().unwrap().contains("waited for 30 days"));
    assert_eq!(rig.outbox().next(&to).unwrap().0, 102);
}
