use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use sconce_engine::views::{Artifact, PolicyView, WidgetForm, WidgetSetup};
use sconce_engine::{Engine, Fingerprint};
use sconce_model::Error;
use sconce_model::ids::{ProjectId, SessionId};
use serde::{Deserialize, Serialize};
use specta::Type;
use tauri::{AppHandle, State, Url};

use super::native;
use crate::widgets::{self, Frame, Grant, Stage};

commands! {
    /// No project means the global settings.
    widget_setup(project: Option<ProjectId>) -> WidgetSetup
        = |engine, me| engine.widgets().setup(me, project.as_ref());
    widget_setup_save(project: Option<ProjectId>, form: WidgetForm) -> ()
        = |engine, me| engine.widgets().save(me, project.as_ref(), &form);
    /// The policy that saving this form would give.
    widget_preview(project: Option<ProjectId>, form: WidgetForm) -> PolicyView
        = |engine, me| engine.widgets().preview(me, project.as_ref(), &form).map(PolicyView::from);
    widget_policy(chat: SessionId) -> PolicyView
        = |engine, me| engine.widgets().policy(me, &chat).map(PolicyView::from);
    /// Lets a widget run that was running when the window froze.
    widget_release(html: String) -> ()
        = |engine, me| engine.widgets().hold(me, Fingerprint::of(&html), false);

    /// `path` may be absolute. The other file commands take only the relative one that this gives.
    artifact_get(chat: SessionId, path: String) -> Artifact
        = |engine, me| engine.artifacts().get(me, &chat, &path);
    artifact_text(chat: SessionId, path: String) -> String
        = |engine, me| engine.artifacts().text(me, &chat, &path);
    /// A `data:` URL.
    artifact_image(chat: SessionId, path: String) -> String = |engine, me| {
        let (media_type, bytes) = engine.artifacts().image(me, &chat, &path)?;
        Ok(format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)))
    };
}

/// Saves a copy, through the native dialog.
#[tauri::command]
#[specta::specta]
pub async fn artifact_save(
    app: AppHandle,
    engine: State<'_, Engine>,
    chat: SessionId,
    path: String,
) -> Result<(), Error> {
    let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let bytes =
        engine.blocking(move |engine| engine.artifacts().bytes(&engine.owner(), &chat, &path)).await?;
    native::save_as(&app, &name, bytes).await.map(drop)
}

/// Saves a fence's HTML, through the native dialog.
#[tauri::command]
#[specta::specta]
pub async fn widget_save(app: AppHandle, html: String) -> Result<(), Error> {
    native::save_as(&app, "widget.html", html.into_bytes()).await.map(drop)
}

/// What a frame shows, which decides what it may reach.
#[derive(Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FrameSubject {
    Widget { chat: SessionId },
    Sample { project: Option<ProjectId>, form: WidgetForm },
    Image { url: String },
}

#[derive(Serialize, Type)]
pub struct OpenFrame {
    id: String,
    url: String,
    sandbox: String,
}

fn grant_for(engine: &Engine, subject: FrameSubject, html: &str) -> Result<Option<Grant>, Error> {
    let (widgets, me) = (engine.widgets(), &engine.owner());
    Ok(match subject {
        FrameSubject::Widget { chat } => {
            let (policy, fingerprint) = (widgets.policy(me, &chat)?, Fingerprint::of(html));
            (!widgets.is_held(me, fingerprint)?).then_some(Grant::Widget(policy, fingerprint))
        }
        FrameSubject::Sample { project, form } => {
            Some(Grant::Sample(widgets.preview(me, project.as_ref(), &form)?))
        }
        FrameSubject::Image { url } => {
            let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            Some(Grant::Image(url.ok_or_else(|| Error::invalid("url", "This image has no web address."))?))
        }
    })
}

/// Serves `html` until `frame_close`. Gives nothing for a widget that waits for `widget_release`.
#[tauri::command]
#[specta::specta]
pub async fn frame_open(
    engine: State<'_, Engine>,
    stage: State<'_, Stage>,
    subject: FrameSubject,
    html: String,
) -> Result<Option<OpenFrame>, Error> {
    let decide = |engine: &Engine| Ok(grant_for(engine, subject, &html)?.map(|grant| Frame { html, grant }));
    Ok(engine.blocking(decide).await?.map(|frame| {
        let sandbox = frame.grant.sandbox().to_owned();
        let id = stage.open(frame);
        OpenFrame { url: widgets::url_of(&id), id, sandbox }
    }))
}

#[tauri::command]
#[specta::specta]
pub async fn frame_close(stage: State<'_, Stage>, id: String) -> Result<(), Error> {
    stage.close(&id);
    Ok(())
}
