//! In a debug build, `SCONCE_UI_DIR` names a built UI to show in place of the embedded one, under the same CSP.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, iter};

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, Context, Wry};

pub fn serve_if_asked(context: &mut Context<Wry>) {
    if let Some(folder) = env::var_os("SCONCE_UI_DIR") {
        context.set_assets(Box::new(Folder(folder.into())));
    }
}

struct Folder(PathBuf);

impl Assets<Wry> for Folder {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let path = Path::new(key.as_ref().trim_start_matches('/'));
        let stays_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        stays_inside.then(|| fs::read(self.0.join(path)).ok())?.map(Cow::Owned)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(iter::empty())
    }
}
