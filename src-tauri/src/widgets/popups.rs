//! A widget's popup never gets a window of the app's. It may get one in the browser.

use sconce_model::text::clip;
use sconce_model::widget::Popups;
use tauri::{AppHandle, Manager, Url, async_runtime};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons};

use super::Stage;
use crate::commands::native;

pub fn open_in_browser(app: &AppHandle, url: Url) {
    match app.state::<Stage>().popups() {
        Popups::Blocked => {}
        Popups::Opened => open(url),
        Popups::Asked => app
            .dialog()
            .message(format!("A widget wants to open this in your browser:\n\n{}", clip(url.as_str(), 300)))
            .title("Open this link")
            .buttons(MessageDialogButtons::OkCancelCustom("Open".to_owned(), "Cancel".to_owned()))
            .show(move |agreed| {
                if agreed {
                    open(url);
                }
            }),
    }
}

fn open(url: Url) {
    async_runtime::spawn(async {
        if let Err(error) = native::open_link(url.into()).await {
            tracing::warn!(%error, "could not open a widget's popup");
        }
    });
}
