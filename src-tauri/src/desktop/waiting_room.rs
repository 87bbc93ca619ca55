//! Holds the page's commands until what they need of the data folder has been read, then runs them in the order asked.

use std::collections::VecDeque;
use std::pin::Pin;

use parking_lot::Mutex;
use sconce_api::Timing;
use sconce_api::events::{PageEvent, PageTopic};
use tauri::{AppHandle, Manager, async_runtime};
use tokio::sync::oneshot;

use crate::events;

type Task = Pin<Box<dyn Future<Output = ()> + Send>>;

#[derive(Default)]
pub struct WaitingRoom(Mutex<Queue>);

#[derive(Default)]
struct Queue {
    held: VecDeque<(Timing, Task)>,
    has_let_one_pass: bool,
    has_tickets: bool,
    /// The last held command has run.
    is_open: bool,
}

impl Queue {
    fn admit(&mut self, timing: Timing, task: Task) {
        if self.is_open || timing == Timing::Early || (timing == Timing::Tickets && self.has_tickets) {
            self.has_let_one_pass = true;
            async_runtime::spawn(task);
        } else {
            self.held.push_back((timing, task));
        }
    }
}

pub fn admit(app: &AppHandle, timing: Timing, task: impl Future<Output = ()> + Send + 'static) {
    app.state::<WaitingRoom>().0.lock().admit(timing, Box::pin(task));
}

/// From now on the commands that only show tickets pass the others.
pub fn show_tickets(app: &AppHandle) {
    let mut queue = app.state::<WaitingRoom>().inner().0.lock();
    queue.has_tickets = true;
    std::mem::take(&mut queue.held).into_iter().for_each(|(timing, task)| queue.admit(timing, task));
}

/// Ends when the commands that were asked before have run.
pub async fn turn(app: &AppHandle) {
    let (begun, begins) = oneshot::channel::<()>();
    admit(app, Timing::InTurn, async move { drop(begun) });
    begins.await.ok();
}

/// Commands that come meanwhile join the queue's end.
pub async fn open(app: AppHandle) {
    let queue = &app.state::<WaitingRoom>().inner().0;
    let next = || {
        let mut queue = queue.lock();
        queue.is_open = queue.held.is_empty();
        queue.held.pop_front()
    };
    while let Some((timing, task)) = next() {
        match timing {
            Timing::OpenEnded => drop(async_runtime::spawn(task)),
            Timing::Early | Timing::Tickets | Timing::InTurn => task.await,
        }
    }
    // The early answers had no counts.
    if queue.lock().has_let_one_pass {
        events::tell(&app, PageEvent::Changed(vec![PageTopic::Everything]));
    }
}
