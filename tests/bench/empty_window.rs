//! A Tauri window with one line of text: the floor for Sconce's launch and memory.

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!())
}
