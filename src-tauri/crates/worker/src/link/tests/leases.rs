use sconce_model::ErrorCode;
use tokio::time::{Instant, sleep};

use super::*;
use crate::link::{Begin, Begun, TIME_TO_END};

fn begin(worker: &str, replaces: Option<&str>, patience: Duration) -> Begin {
    let (ticket, replaces) = (Some("p/T-1".to_owned()), replaces.map(str::to_owned));
    Begin { ticket, worker: worker.to_owned(), replaces, patience }
}

#[tokio::test]
async fn a_dismissed_worker_ends_its_work_before_it_says_goodbye() {
    let folder = TempDir::new().unwrap();
    let (worker, connection) = linked(&folder).await;
    let Open { output, reply, .. } = open(&connection, Flood(1000));
    output.recv().await.unwrap();

    assert!(connection.end().await <= Instant::now());
    assert_eq!(worker.machine.state::<Flooding>().returned.load(Ordering::SeqCst), 1);
    assert_eq!(worker.serving.await.unwrap(), Ok(()));
    while output.recv().await.is_ok() {}
    assert_eq!(reply.get().await.unwrap_err().code, ErrorCode::Disconnected);
    assert_eq!(echo(&connection, "late").await.unwrap_err().code, ErrorCode::Disconnected);
}

#[tokio::test]
async fn dropping_the_connection_ends_the_worker_although_a_call_is_unanswered() {
    let (near, mut far) = Side::pair();
    let reply = near.into_holder(LONG).call(Echo(Ok(String::new())));
    while Frame::read(&mut far.input).await.is_ok() {}
    assert_eq!(reply.get().await.unwrap_err().code, ErrorCode::Disconnected);
}

#[tokio::test]
async fn a_worker_ends_when_its_pipe_is_silent_but_open() {
    let folder = TempDir::new().unwrap();
    let (worker, _near) = worker(&folder, SHORT).await;
    assert_says(&worker.serving.await.unwrap().unwrap_err(), "heard nothing");
}

#[tokio::test]
async fn echoes_of_an_old_beat_do_not_lengthen_a_lease() {
    let folder = TempDir::new().unwrap();
    let (worker, mut near) = worker(&folder, SHORT).await;
    while near.say(Kind::Beat, 0, b"").await {
        sleep(SHORT / 20).await;
    }
    assert_says(&worker.serving.await.unwrap().unwrap_err(), "heard nothing");
}

#[tokio::test]
async fn without_a_goodbye_the_holder_counts_a_whole_lease_from_its_last_echo() {
    let (near, mut far) = Side::pair();
    let connection = near.into_holder(LONG);
    let reply = connection.call(Echo(Ok(String::new())));
    far.hear(Kind::Item).await;
    let before_the_beat = Instant::now();
    far.say(Kind::Beat, 41, b"").await;
    assert_eq!(far.hear(Kind::Beat).await.number, 41);
    drop(far);

    let loss = reply.get().await.unwrap_err();
    assert_eq!(loss, Error::new(ErrorCode::Disconnected, "The connection to the runner “big” was lost."));
    assert!(connection.end().await >= before_the_beat + LONG + TIME_TO_END);
}

#[tokio::test]
async fn the_holder_gives_up_on_a_silent_worker_and_closes_its_input() {
    let (near, mut far) = Side::pair();
    let connection = near.into_holder(SHORT);
    assert_says(&connection.lost().await, "nothing came for");
    assert!(Frame::read(&mut far.input).await.is_err());
}

#[tokio::test]
async fn a_machine_has_one_worker_for_a_ticket_and_its_lock_proves_only_that_one_gone() {
    let folder = TempDir::new().unwrap();
    let (_, first) = linked(&folder).await;
    assert!(!first.begin(begin("1", None, LONG)).await.unwrap().replaced_is_gone);

    let (_, second) = linked(&folder).await;
    let refusal = second.begin(begin("2", Some("1"), Duration::ZERO)).await.err().unwrap();
    assert_says(&refusal, "still has this ticket");
    let (begun, _) = tokio::join!(second.begin(begin("2", Some("1"), LONG)), first.end());
    assert!(matches!(begun, Ok(Begun { replaced_is_gone: true, .. })));
    second.end().await;

    let (_, third) = linked(&folder).await;
    assert!(!third.begin(begin("3", Some("one elsewhere"), LONG)).await.unwrap().replaced_is_gone);
}

#[tokio::test]
async fn a_free_lock_proves_nothing_of_a_worker_that_was_on_another_node() {
    let folder = TempDir::new().unwrap();
    let (_, first) = linked(&folder).await;
    first.begin(begin("1", None, LONG)).await.unwrap();
    first.end().await;
    let lock = std::fs::read_dir(folder.path().join("worker/locks")).unwrap().next().unwrap().unwrap();
    std::fs::write(lock.path(), r#"{"worker":"1","host":"another node","has_left":false}"#).unwrap();

    let (_, second) = linked(&folder).await;
    assert!(!second.begin(begin("2", Some("1"), LONG)).await.unwrap().replaced_is_gone);
}

#[tokio::test]
async fn a_lock_file_goes_after_a_week_unless_a_worker_holds_it() {
    let folder = TempDir::new().unwrap();
    let locks = folder.path().join("worker/locks");
    let (_, holding) = linked(&folder).await;
    holding.begin(begin("1", None, LONG)).await.unwrap();
    let held = std::fs::read_dir(&locks).unwrap().next().unwrap().unwrap().path();
    let (old, recent) = (locks.join("old"), locks.join("recent"));
    for (path, days) in [(&held, 8), (&old, 8), (&recent, 6)] {
        let file = std::fs::File::options().write(true).create(true).truncate(false).open(path).unwrap();
        file.set_modified(std::time::SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
    }

    let (_, other) = linked(&folder).await;
    other.begin(Begin { ticket: Some("p/T-2".into()), ..begin("2", None, LONG) }).await.unwrap();
    assert_eq!([held.exists(), old.exists(), recent.exists()], [true, false, true]);
}
