//! A prompt's files, as a model can take them.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::{Prompt, PromptFile};

/// As base64 these are 5 MB and 16 MB, within what every model API takes for an image and for a request.
const LARGEST_IMAGE: u64 = 3_750_000;
const ALL_IMAGES: u64 = 12_000_000;

pub(crate) struct Message {
    /// Ends with the list of files.
    pub text: String,
    pub images: Vec<Image>,
}

pub(crate) struct Image {
    pub mime: &'static str,
    pub base64: String,
}

/// Every file is named by its path. With `copies`, that is the path of a copy in this folder.
pub(crate) fn message(prompt: Prompt, copies: Option<&Path>) -> Message {
    let Prompt { mut text, files } = prompt;
    if files.is_empty() {
        return Message { text, images: Vec::new() };
    }
    text += "\n\n<attached-files>\nThe user attached these files. You may read them.\n";
    for file in &files {
        let copy = copies.zip(file.path.file_name()).map(|(folder, name)| folder.join(name));
        let copy = copy.filter(|copy| copy.exists() || fs::copy(&file.path, copy).is_ok());
        text += &format!("- {} at {}\n", json!(file.name), copy.as_ref().unwrap_or(&file.path).display());
    }
    text += "</attached-files>";
    let mut room = ALL_IMAGES;
    Message { text, images: files.iter().filter_map(|file| image(file, &mut room)).collect() }
}

/// The type is taken from the content: an image that the API refuses would fail every later turn too.
fn image(file: &PromptFile, room: &mut u64) -> Option<Image> {
    let size = fs::metadata(&file.path).ok()?.len();
    if !file.mime.starts_with("image/") || size > LARGEST_IMAGE.min(*room) {
        return None;
    }
    let bytes = fs::read(&file.path).ok()?;
    let mime = infer::get(&bytes)?.mime_type();
    matches!(mime, "image/png" | "image/jpeg" | "image/gif" | "image/webp").then(|| {
        *room -= size;
        Image { mime, base64: BASE64_STANDARD.encode(bytes) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_images_that_fit_are_sent_and_every_file_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str, start: &[u8], size: u64| {
            let (path, mut content) = (folder.path().join(name), start.to_vec());
            content.resize(size as usize, 0);
            fs::write(&path, content).unwrap();
            PromptFile { name: name.into(), path, mime: "image/png".into() }
        };
        let (png, jpeg) = (b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff");
        let mut files = vec![file("huge", png, LARGEST_IMAGE + 1), file("text", b"words", 5)];
        files.extend(["a", "b", "c", "one too many"].map(|name| file(name, png, LARGEST_IMAGE)));
        files.push(file("misnamed", jpeg, 100));

        let sent = message(Prompt { text: "Look".into(), files: files.clone() }, None);
        let types: Vec<_> = sent.images.iter().map(|image| image.mime).collect();
        assert_eq!(types, ["image/png", "image/png", "image/png", "image/jpeg"]);
        assert!(files.iter().all(|file| sent.text.contains(file.path.to_str().unwrap())));
    }
}
