//! What every outgoing request and every request body has in common.

use std::error::Error as _;
use std::time::Duration;

use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode, header};
use chrono::{DateTime, TimeDelta};
use futures_util::StreamExt;
use sconce_model::time::Time;
use sconce_model::{Error, Result};
use serde::de::{self, DeserializeOwned, Deserializer};
use serde_json::Value;

pub(crate) const LARGEST_REQUEST: usize = 2 * 1024 * 1024;

pub(crate) fn client() -> reqwest::ClientBuilder {
    reqwest::Client::builder().connect_timeout(Duration::from_secs(10))
}

/// The innermost cause. Never the URL, which may hold a secret.
pub(crate) fn cause(error: &reqwest::Error) -> String {
    if error.is_timeout() {
        return "no answer came in time".to_owned();
    }
    let innermost = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    innermost.map_or_else(|| "the request failed".to_owned(), ToString::to_string)
}

pub(crate) fn retry_after(headers: &HeaderMap, now: Time) -> Option<Time> {
    let written = headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim();
    match written.parse::<u32>() {
        Ok(seconds) => now.checked_add_signed(TimeDelta::seconds(seconds.into())),
        Err(_) => Some(DateTime::parse_from_rfc2822(written).ok()?.to_utc()),
    }
}

/// A request's JSON. `null` is as good as a key left out.
pub(crate) async fn json_body(request: Request) -> Result<Value, (StatusCode, String)> {
    json_body_within(request, LARGEST_REQUEST).await
}

pub(crate) async fn json_body_within(
    request: Request,
    largest: usize,
) -> Result<Value, (StatusCode, String)> {
    let refuse = |cause: String| (StatusCode::BAD_REQUEST, cause);
    let (mut chunks, mut bytes) = (request.into_body().into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        bytes.extend(chunk.map_err(|_| refuse("The body was cut short.".to_owned()))?);
        if bytes.len() > largest {
            // Hanging up on a client that is still sending would cost it the answer.
            let discard = async move { while let Some(Ok(_)) = chunks.next().await {} };
            tokio::spawn(tokio::time::timeout(Duration::from_secs(10), discard));
            return Err((
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("The request is larger than {} MiB.", largest >> 20),
            ));
        }
    }
    let text = str::from_utf8(&bytes).map_err(|error| refuse(format!("The body is not UTF-8: {error}.")))?;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(refuse("The body is empty. Send a JSON object.".to_owned()));
    }
    let mut value = serde_json::from_str(text)
        .map_err(|error| refuse(format!("The body is not valid JSON: {error}.")))?;
    drop_nulls(&mut value);
    value.is_object().then_some(value).ok_or_else(|| refuse("The body must be a JSON object.".to_owned()))
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(entries) => {
            entries.retain(|_, value| !value.is_null());
            entries.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// For a flattened field, whose errors would otherwise not say which key is wrong.
pub(crate) fn naming_keys<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<T, D::Error> {
    serde_path_to_error::deserialize(input).map_err(de::Error::custom)
}

/// `what` starts the error's sentence.
pub(crate) fn typed<T: DeserializeOwned>(what: &str, value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        Error::invalid(
            "body",
            format!("{what} does not fit: {}.", sconce_model::text::clip(&error.to_string(), 300)),
        )
    })
}
