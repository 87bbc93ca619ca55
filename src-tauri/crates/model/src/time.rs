use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde::Serializer;

pub type Time = DateTime<Utc>;

/// `None` when the window is off (0) or ends too far away to name.
pub fn after(start: Time, window_sec: u64) -> Option<Time> {
    let window = TimeDelta::try_seconds(i64::try_from(window_sec).ok().filter(|sec| *sec > 0)?)?;
    start.checked_add_signed(window)
}

/// Several times as fast as chrono's own form, which feeds the serializer a character at a time.
pub fn in_whole_seconds<S: Serializer>(time: &Time, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&time.to_rfc3339_opts(SecondsFormat::Secs, true))
}

/// Wick writes an unset time as the first instant of year 1.
pub(crate) mod never {
    use chrono::Datelike;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Time;

    pub fn serialize<S: Serializer>(time: &Option<Time>, serializer: S) -> Result<S::Ok, S::Error> {
        match time {
            Some(time) => time.serialize(serializer),
            None => serializer.serialize_str("0001-01-01T00:00:00Z"),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Time>, D::Error> {
        Ok(Option::<Time>::deserialize(deserializer)?.filter(|time| time.year() > 1))
    }
}
