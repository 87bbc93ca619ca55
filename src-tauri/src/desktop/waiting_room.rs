//! Holds the page's commands until the whole data folder has been read.

use parking_lot::Mutex;
use sconce_engine::views::Topic;
use tauri::ipc::Invoke;
use tauri::{AppHandle, Manager};
use tauri_specta::Event;

use crate::events::Changed;

/// The folder's outline answers these, and they are enough to show the sidebar and to write a message.
const EARLY: [&str; 7] =
    ["overview", "project_list", "project_get", "preset_list", "memo_list", "memo_set", "window_ready"];

pub struct WaitingRoom {
    handle: Box<dyn Fn(Invoke) -> bool + Send + Sync>,
    /// `None` once open.
    queue: Mutex<Option<Queue>>,
}

#[derive(Default)]
struct Queue {
    held: Vec<Invoke>,
    has_let_one_pass: bool,
}

impl WaitingRoom {
    pub fn before(handle: impl Fn(Invoke) -> bool + Send + Sync + 'static) -> Self {
        Self { handle: Box::new(handle), queue: Some(Queue::default()).into() }
    }
}

pub fn receive(command: Invoke) -> bool {
    let webview = command.message.webview();
    let room = webview.state::<WaitingRoom>();
    if let Some(queue) = &mut *room.queue.lock() {
        if !EARLY.contains(&command.message.command()) {
            queue.held.push(command);
            return true;
        }
        queue.has_let_one_pass = true;
    }
    (room.handle)(command)
}

pub fn open(app: &AppHandle) -> tauri::Result<()> {
    let room = app.state::<WaitingRoom>();
    let queue = room.queue.lock().take().unwrap_or_default();
    for command in queue.held {
        (room.handle)(command);
    }
    // The early answers had no counts.
    if queue.has_let_one_pass { Changed([Topic::Everything].into()).emit(app) } else { Ok(()) }
}
