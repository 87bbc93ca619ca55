//! `floors scan|write DATA_DIR` prints, in milliseconds, what the disk costs with no Sconce in the way.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

/// Reads each record of the tickets and chats once, and parses nothing.
fn scan(root: &Path) -> io::Result<()> {
    let read = |path: PathBuf| fs::read(path).map(drop);
    for project in entries(&root.join("agents/projects"))? {
        read(project.join("meta.json"))?;
        if !project.join("tickets").exists() {
            continue;
        }
        for ticket in entries(&project.join("tickets"))? {
            read(ticket.join("ticket.json"))?;
            entries(&ticket.join("notes"))?.into_iter().try_for_each(read)?;
        }
    }
    for chat in entries(&root.join("agents/sessions"))? {
        read(chat.join("meta.json"))?;
        read(chat.join("agents.json"))?;
    }
    Ok(())
}

fn write(folder: &Path) -> io::Result<()> {
    let staged = folder.join("floor.tmp");
    let mut file = File::create(&staged)?;
    file.write_all(&[b'x'; 1024])?;
    file.sync_all()?;
    fs::rename(staged, folder.join("floor"))
}

fn median(times: usize, work: impl Fn() -> io::Result<()>) -> io::Result<f64> {
    let once = |_| {
        let began = Instant::now();
        work().map(|()| began.elapsed())
    };
    let mut taken = (0..times).map(once).collect::<io::Result<Vec<_>>>()?;
    taken.sort();
    Ok(taken[times / 2].as_secs_f64() * 1000.0)
}

fn main() -> io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let milliseconds = match &arguments[..] {
        [floor, folder] if floor == "scan" => median(5, || scan(folder.as_ref()))?,
        [floor, folder] if floor == "write" => median(201, || write(folder.as_ref()))?,
        _ => return Err(io::Error::other("usage: floors scan|write DATA_DIR")),
    };
    println!("{milliseconds}");
    Ok(())
}
