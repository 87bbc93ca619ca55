//! The menu bar. An item's id is its shortcut, so the page can pass on keys that the menu did not get.

use tauri::AppHandle;
use tauri::menu::{Menu, MenuItem, SubmenuBuilder};

use super::action::Action;
use crate::events::Destination;

const MAC: bool = cfg!(target_os = "macos");

pub fn install(app: &AppHandle) -> tauri::Result<()> {
    let item = |label, keys: &str, action: Action| {
        MenuItem::with_id(app, action.known_as(keys.into()), label, true, Some(keys))
    };
    let go = |label, keys, destination| item(label, keys, Action::Go(destination));
    let settings = go("&Settings…", "CmdOrCtrl+,", Destination::Settings)?;
    let close = item("&Close window", "CmdOrCtrl+W", Action::Close)?;
    let quit = item("&Quit Sconce", "CmdOrCtrl+Q", Action::Quit)?;

    let bar = Menu::new(app)?;
    let file = SubmenuBuilder::new(app, "&File")
        .item(&go("&New chat", "CmdOrCtrl+N", Destination::NewChat)?)
        .item(&go("New &project…", "CmdOrCtrl+Shift+N", Destination::NewProject)?)
        .separator();
    if MAC {
        let own = SubmenuBuilder::new(app, "Sconce").about(None).separator().item(&settings).separator();
        bar.append(&own.hide().hide_others().separator().item(&quit).build()?)?;
        bar.append(&file.item(&close).build()?)?;
    } else {
        bar.append(&file.item(&settings).separator().item(&close).item(&quit).build()?)?;
    }

    let edit = SubmenuBuilder::new(app, "&Edit").undo().redo().separator().cut().copy().paste().select_all();
    bar.append(&edit.build()?)?;

    let (back, forward) = if MAC { ("Cmd+[", "Cmd+]") } else { ("Alt+Left", "Alt+Right") };
    let places = SubmenuBuilder::new(app, "&Go")
        .item(&go("&Search…", "CmdOrCtrl+K", Destination::Palette)?)
        .separator()
        .item(&go("&Back", back, Destination::Back)?)
        .item(&go("&Forward", forward, Destination::Forward)?);
    bar.append(&places.build()?)?;

    if MAC {
        bar.append(&SubmenuBuilder::new(app, "Window").minimize().maximize().fullscreen().build()?)?;
    }

    app.set_menu(bar).map(drop)
}
