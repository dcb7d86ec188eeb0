//! The studio's files, for a league whose settings name their folder.
//!
//! The studio never gets a token. It leaves a bot's zip in the browser's storage and opens the
//! student's page, which uploads it once the student confirms.

use std::{
    fs,
    path::{Path, PathBuf},
};

use axum::{http::header, response::IntoResponse};
use serde_json::json;

use super::refusal::{Answer, Refusal};
use crate::League;

/// The studio's pages bring their own policies, which this must not narrow.
const POLICY: &str = "frame-ancestors 'self'";

/// The studio's folder if the settings name one, or else why it cannot be served.
pub(super) fn folder(league: &League) -> Option<Result<PathBuf, String>> {
    let named = league.settings().studio.as_ref()?;
    let refuse =
        |cause: &str| format!("The studio is not served, since {} {cause}.", named.display());
    let holds_league = |folder: &Path| {
        league.folder().canonicalize().map_or(true, |league| league.starts_with(folder))
    };
    Some(match named.canonicalize() {
        Ok(folder) if holds_league(&folder) => Err(refuse("holds the league's own files")),
        Ok(folder) if folder.join("index.html").is_file() => Ok(folder),
        _ => Err(refuse("has no index.html")),
    })
}

/// The file at `path` below the studio's folder.
pub(super) fn file(league: &League, path: &str) -> Answer {
    let missing = || Refusal::not_found("There is no such file.");
    let folder = folder(league).and_then(Result::ok).ok_or_else(missing)?;
    let bytes = if path == "league.json" {
        let title = &league.settings().title;
        let link = json!({ "title": title, "home": "../index.html", "hand_in": "../private.html" });
        link.to_string().into_bytes()
    } else {
        // Checked before the system sees it, since Windows would follow a path to another machine.
        let is_plain = |part: &str| !part.is_empty() && !part.starts_with('.');
        if path.contains(['\\', ':']) || !path.split('/').all(is_plain) {
            return Err(missing());
        }
        let file = folder.join(path).canonicalize().ok().filter(|file| file.starts_with(&folder));
        file.and_then(|file| fs::read(file).ok()).ok_or_else(missing)?
    };
    let headers = [
        (header::CONTENT_TYPE, content_type(path)),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    Ok((headers, bytes).into_response())
}

fn content_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("txt") => "text/plain; charset=utf-8",
        Some("json" | "webmanifest") => "application/json",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    }
}
