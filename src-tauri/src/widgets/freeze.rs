//! A widget shares the page's thread, so its busy loop stops the whole page, which cannot save itself.

use std::time::Duration;

use sconce_engine::{Engine, Fingerprint};
use tauri::{Manager, WebviewWindow};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use super::Stage;

/// Silence is counted in beats, so that a machine's sleep is only one of them.
const BEAT: Duration = Duration::from_secs(1);
/// Early, because a person may end a frozen app before it recovers.
const BEATS_UNTIL_HELD: u32 = 2;
const BEATS_UNTIL_RELOAD: u32 = 8;

/// Asks the page for a sign of life, but only while a widget runs.
pub async fn guard_against_freezes(window: WebviewWindow) {
    let stage = window.state::<Stage>().inner().clone();
    loop {
        stage.runs_a_widget().await;
        sleep(BEAT).await;
        if let Err(error) = check(&window, &stage).await {
            tracing::warn!(%error, "could not check the page for a freeze");
        }
    }
}

async fn check(window: &WebviewWindow, stage: &Stage) -> tauri::Result<()> {
    let (answer, mut answers) = mpsc::unbounded_channel();
    window.eval_with_callback("0", move |_| answer.send(()).unwrap_or_default())?;
    let mut answers_within = async |beats| {
        for _ in 0..beats {
            if timeout(BEAT, answers.recv()).await.is_ok() {
                return true;
            }
        }
        false
    };
    if answers_within(BEATS_UNTIL_HELD).await {
        return Ok(());
    }
    let suspects = stage.running();
    hold(window, suspects.clone(), true).await;
    if answers_within(BEATS_UNTIL_RELOAD - BEATS_UNTIL_HELD).await {
        hold(window, suspects, false).await;
        return Ok(());
    }
    tracing::warn!("the page froze while a widget ran, and is loaded again");
    stage.clear();
    // WebKitGTK would wait for the stuck process.
    #[cfg(target_os = "linux")]
    window.with_webview(|webview| webkit2gtk::WebViewExt::terminate_web_process(&webview.inner()))?;
    window.reload()
}

async fn hold(window: &WebviewWindow, widgets: Vec<Fingerprint>, held: bool) {
    let work = move |engine: &Engine| {
        widgets.into_iter().try_for_each(|widget| engine.widgets().hold(&engine.owner(), widget, held))
    };
    if let Err(error) = window.state::<Engine>().blocking(work).await {
        tracing::warn!(%error, "could not note which widgets froze the page");
    }
}
