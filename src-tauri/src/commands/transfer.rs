use sconce_engine::Engine;
use sconce_engine::views::{ExportFormat, ImportOptions, ImportPreview};
use sconce_model::Error;
use sconce_model::ids::ProjectId;
use tauri::{AppHandle, State, WebviewWindow};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder};

use super::native::{chosen, save_as};

commands! {
    import_preview(project: ProjectId, path: String, options: ImportOptions) -> ImportPreview
        = |engine, me| engine.imports().preview(me, &project, &engine.imports().typed_path(&path)?, &options);
    /// Tells of its progress by `Importing` events.
    import_run(project: ProjectId, path: String, options: ImportOptions) -> ImportPreview
        = |engine, me| engine.imports().run(me, &project, &engine.imports().typed_path(&path)?, &options);
}

/// The native file dialog. `None` if it was cancelled.
#[tauri::command]
#[specta::specta]
pub async fn import_pick(window: WebviewWindow) -> Result<Option<String>, Error> {
    let dialog = window.dialog().file().set_title("File to import").set_parent(&window);
    Ok(chosen(dialog, FileDialogBuilder::pick_file).await?.map(|file| file.to_string()))
}

/// Says what was saved. `None` if the dialog was cancelled.
#[tauri::command]
#[specta::specta]
pub async fn board_export(
    app: AppHandle,
    engine: State<'_, Engine>,
    project: ProjectId,
    format: ExportFormat,
) -> Result<Option<String>, Error> {
    let exported =
        engine.blocking(move |engine| engine.exports().board(&engine.owner(), &project, format)).await?;
    Ok(save_as(&app, &exported.file_name, exported.text).await?.then_some(exported.summary))
}
