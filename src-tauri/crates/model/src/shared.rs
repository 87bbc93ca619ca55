//! Every record is in memory, and record after record repeats the same ids and words. They share one copy.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use arcstr::ArcStr;
use serde::{Deserialize, Deserializer};

const REMEMBERED: usize = 256;

thread_local!(static RECENT: RefCell<Vec<ArcStr>> = RefCell::new(vec![ArcStr::new(); REMEMBERED]));

/// The copy that this thread made lately, if it still remembers it.
pub(crate) fn text(text: &str) -> ArcStr {
    let place = BuildHasherDefault::<DefaultHasher>::default().hash_one(text) as usize % REMEMBERED;
    RECENT.with_borrow_mut(|recent| {
        if recent[place] != text {
            recent[place] = text.into();
        }
        recent[place].clone()
    })
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ArcStr, D::Error> {
    String::deserialize(deserializer).map(|read| text(&read))
}
