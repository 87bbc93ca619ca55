//! The native layer: window, menus, tray, links and the app's life cycle. It holds no rules.

pub mod action;
#[cfg(target_os = "linux")]
mod activation;
mod autostart;
mod badge;
#[cfg(target_os = "linux")]
mod content_size;
#[cfg(target_os = "linux")]
mod drawing;
mod launch;
mod links;
pub mod menu;
pub mod navigation;
mod notifications;
mod page;
#[cfg(target_os = "linux")]
mod priority;
mod quit;
#[cfg(target_os = "macos")]
mod substitutions;
mod takeover;
mod tray;
mod tray_host;
pub mod waiting_room;
mod window;

use std::error::Error;
use std::path::Path;
use std::thread;
use std::time::Duration;

use clap::Parser;
use sconce_engine::views::Topic;
use sconce_engine::{Engine, Holder, Listening, Opening};
use sconce_gateway::host::{self, Claim, logs};
use sconce_gateway::{Listen, Server};
use tauri::{AppHandle, Manager, RunEvent, async_runtime};
use tauri_plugin_dialog::{DialogExt, MessageDialogKind};

use crate::{commands, events, widgets};
use launch::{Arguments, DataFolder};
use waiting_room::WaitingRoom;

/// Keeps a burst of changes from costing a refresh each.
const REFRESH_PAUSE: Duration = Duration::from_millis(100);

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

pub fn run() -> Outcome {
    #[cfg(target_os = "linux")]
    drawing::suit_the_machine();
    #[cfg(target_os = "macos")]
    substitutions::switch_off();
    let arguments = Arguments::parse();
    let folder = DataFolder::choose(arguments.home)?;
    logs::start();

    let mut context = tauri::generate_context!(assets = page::Page);
    // The single-instance lock and the window's state go by this name, so each data folder has its own.
    context.config_mut().identifier += &folder.suffix;
    #[cfg(target_os = "linux")]
    activation::leave_token(&context.config().identifier);

    let app = tauri::Builder::default()
        // First, so that a second launch ends before it has touched anything.
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| launched_again(app, arguments)))
        .plugin(tauri_plugin_deep_link::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(autostart::plugin(&folder))
        .plugin(window::state_plugin())
        .manage(navigation::Inbox::default())
        .manage(widgets::Stage::default())
        .register_uri_scheme_protocol(widgets::SCHEME, widgets::serve)
        .manage(WaitingRoom::default())
        .invoke_handler(commands::handle)
        .on_menu_event(|app, event| action::perform(app, event.id().as_ref()))
        .setup(move |app| {
            if let Some(link) = &arguments.link {
                links::follow(app.handle(), link);
            }
            if let Err(error) = claim(app.handle(), &folder.path, arguments.tray) {
                refuse_to_start(app.handle(), &error.to_string());
            }
            Ok(())
        })
        .build(context)?;
    app.run(on_event);
    Ok(())
}

fn claim(app: &AppHandle, data_folder: &Path, in_tray: bool) -> Outcome {
    match host::claim(data_folder, async_runtime::handle().inner())? {
        Claim::Ours(opening) => start(app, opening, in_tray),
        Claim::Theirs(instance) => takeover::offer(app, data_folder, instance),
    }
}

/// The window comes up while the rest of the data folder is read.
fn start(app: &AppHandle, opening: Opening, in_tray: bool) -> Outcome {
    let engine = opening.engine().clone();
    app.manage(engine.clone());
    logs::keep_in(engine.settings().data_folder())?;
    quit::on_signals(app)?;
    async_runtime::spawn(events::forward(app.clone(), engine));
    let reading = thread::spawn({
        let app = app.clone();
        move || read_the_rest(&app, opening)
    });
    menu::install(app)?;
    if in_tray {
        window::defer(app);
    } else {
        window::create(app)?;
    }

    let app = app.clone();
    thread::spawn(move || {
        let engine = reading.join().expect("reading does not panic");
        if let Err(error) = engine.map_err(Into::into).and_then(|engine| serve(&app, &engine)) {
            refuse_to_start(&app, &error.to_string());
        }
    });
    Ok(())
}

/// A large folder's boards are shown while its chats are still being looked at.
fn read_the_rest(app: &AppHandle, opening: Opening) -> sconce_model::Result<Engine> {
    opening.read_boards()?;
    if opening.can_finish_later() {
        waiting_room::show_tickets(app);
        #[cfg(target_os = "linux")]
        priority::at_low_priority(|| opening.look_at_chats());
    }
    opening.finish()
}

fn serve(app: &AppHandle, engine: &Engine) -> Outcome {
    let server = async_runtime::block_on(Server::open(engine, Holder::Window))?;
    server.start();
    // The window works without the API, and Settings says why it is missing.
    log_failure("open the API", async_runtime::block_on(server.listen(Listen::default())).map(drop));
    async_runtime::block_on(sconce_web::start(engine));
    async_runtime::spawn(waiting_room::open(app.clone()));
    tray::create(app)?;
    links::register(app);
    Ok(())
}

fn refuse_to_start(app: &AppHandle, cause: &str) {
    // Quitting while the folder is read makes the rest of the start fail.
    if quit::has_begun() {
        return;
    }
    tracing::error!("cannot start: {cause}");
    window::hide(app);
    let dialog = app.dialog().message(cause).title("Sconce cannot start").kind(MessageDialogKind::Error);
    let app = app.clone();
    dialog.show(move |_| app.exit(1));
}

fn launched_again(app: &AppHandle, arguments: Vec<String>) {
    #[cfg(target_os = "linux")]
    activation::take_token(app);
    match Arguments::try_parse_from(arguments) {
        Ok(Arguments { link: Some(link), .. }) => links::follow(app, &link),
        Ok(Arguments { tray: true, .. }) => {}
        _ => window::show(app),
    }
}

fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        // The system can end the app without going through `quit`.
        RunEvent::Exit => {
            #[cfg(target_os = "linux")]
            log_failure("save the window's size", content_size::save(app));
            if let Some(engine) = app.try_state::<Engine>() {
                engine.close();
            }
        }
        #[cfg(target_os = "macos")]
        RunEvent::Opened { urls } => urls.iter().for_each(|url| links::follow(app, url.as_str())),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::show(app),
        _ => {}
    }
}

fn engine(app: &AppHandle) -> Engine {
    app.state::<Engine>().inner().clone()
}

/// Runs work that may block away from the main thread, and logs its failure.
fn in_background(
    app: &AppHandle,
    what: &'static str,
    work: impl FnOnce(&AppHandle) -> Outcome + Send + 'static,
) {
    let app = app.clone();
    thread::spawn(move || log_failure(what, work(&app)));
}

fn log_failure<E: std::fmt::Display>(what: &str, outcome: Result<(), E>) {
    if let Err(error) = outcome {
        tracing::warn!(%error, "could not {what}");
    }
}

/// Calls `refresh` now, and again after each change to `topics`. Changes that come meanwhile cost one call.
fn keep_current(
    app: &AppHandle,
    what: &'static str,
    topics: &'static [Topic],
    mut refresh: impl FnMut(&AppHandle) -> Outcome + Send + 'static,
) {
    let mut news = engine(app).subscribe();
    in_background(app, what, move |app| {
        loop {
            log_failure(what, refresh(app));
            thread::sleep(REFRESH_PAUSE);
            if !async_runtime::block_on(news.about(topics)) {
                return Ok(());
            }
            news = news.resubscribe();
        }
    });
}
