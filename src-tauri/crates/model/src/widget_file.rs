//! The files of a chat's folder that the window shows.

use std::path::{Component, Path};

use serde::Serialize;
use specta::Type;

use crate::text::clip;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ArtifactKind {
    Html,
    Markdown,
    Image,
    Text,
    /// It can only be saved.
    File,
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn image_type(path: &Path) -> Option<&'static str> {
    Some(match extension(path).as_str() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "avif" => "image/avif",
        "bmp" => "image/bmp",
        "svg" => "image/svg+xml",
        _ => return None,
    })
}

impl ArtifactKind {
    /// `start` is the file's first bytes.
    pub fn of(path: &Path, start: &[u8]) -> Self {
        match extension(path).as_str() {
            "html" | "htm" => Self::Html,
            "md" | "markdown" => Self::Markdown,
            _ if image_type(path).is_some() => Self::Image,
            other if other == "pdf" || start.contains(&0) => Self::File,
            _ => Self::Text,
        }
    }
}

pub fn outside(path: &str) -> Error {
    Error::forbidden(format!("“{}” is not a path inside the chat’s folder.", clip(path, 200)))
}

/// Refuses URLs, absolute paths and `..`. Only the disk can tell where a link leads.
pub fn check_relative(path: &str) -> Result<&Path> {
    let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    let is_plain = !path.is_empty() && !path.contains("://") && Path::new(path).components().all(goes_down);
    is_plain.then(|| Path::new(path)).ok_or_else(|| outside(path))
}
