//! A ticket's custom fields.

use std::collections::BTreeMap;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};

use crate::shared;

type Map = BTreeMap<String, String>;

/// Sorted by key. A map's smallest allocation would be a third of a ticket's memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Map", into = "Map")]
pub struct Fields(Vec<(ArcStr, ArcStr)>);

impl Fields {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    pub fn to_map(&self) -> Map {
        self.iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    }

    fn place(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |(key, _)| key.as_str())
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.place(key).ok().map(|place| self.0[place].1.as_str())
    }

    /// True if the key is new.
    pub(crate) fn insert(&mut self, key: &str, value: &str) -> bool {
        let place = self.place(key);
        match place {
            Ok(place) => self.0[place].1 = shared::text(value),
            Err(place) => self.0.insert(place, (shared::text(key), shared::text(value))),
        }
        place.is_err()
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.0.retain(|(other, _)| other != key);
    }
}

impl From<Map> for Fields {
    fn from(map: Map) -> Self {
        let mut pairs = Vec::with_capacity(map.len());
        pairs.extend(map.iter().map(|(key, value)| (shared::text(key), shared::text(value))));
        Self(pairs)
    }
}

impl From<Fields> for Map {
    fn from(fields: Fields) -> Self {
        fields.to_map()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_stay_sorted_and_are_written_as_a_map() {
        let mut fields: Fields = serde_json::from_str(r#"{"size": "s", "area": "tax"}"#).unwrap();
        assert_eq!([fields.insert("kind", "bug"), fields.insert("size", "xl")], [true, false]);
        fields.remove("area");
        assert_eq!([fields.get("area"), fields.get("size")], [None, Some("xl")]);
        assert_eq!(serde_json::to_string(&fields).unwrap(), r#"{"kind":"bug","size":"xl"}"#);
    }
}
