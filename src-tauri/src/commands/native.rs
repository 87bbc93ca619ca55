//! Commands that need the operating system, not only the engine.

use sconce_engine::Engine;
use sconce_model::Error;
use sconce_model::ids::ProjectId;
use tauri::{AppHandle, State};

use crate::events::Destination;

/// The native folder dialog. `None` if it was cancelled.
#[tauri::command]
#[specta::specta]
pub async fn pick_folder(app: AppHandle, title: String) -> Result<Option<String>, Error> {
    unimplemented!()
}

/// Opens an http, https or mailto link outside the app.
#[tauri::command]
#[specta::specta]
pub async fn open_link(app: AppHandle, url: String) -> Result<(), Error> {
    unimplemented!()
}

/// Opens a project's folder in the file manager, or with no id the data folder.
#[tauri::command]
#[specta::specta]
pub async fn open_folder(app: AppHandle, project: Option<ProjectId>) -> Result<(), Error> {
    unimplemented!()
}

#[tauri::command]
#[specta::specta]
pub async fn start_at_login_get(app: AppHandle) -> Result<bool, Error> {
    unimplemented!()
}

#[tauri::command]
#[specta::specta]
pub async fn start_at_login_set(app: AppHandle, enabled: bool) -> Result<(), Error> {
    unimplemented!()
}

/// The page calls this once, when it listens for events. Gives a link that came before then.
#[tauri::command]
#[specta::specta]
pub async fn window_ready(app: AppHandle) -> Result<Option<Destination>, Error> {
    unimplemented!()
}
