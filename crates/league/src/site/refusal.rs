//! Why a request is not answered.

use std::io::{self, Write};

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};

use crate::Error;

/// A status, and a sentence for the visitor.
pub(super) struct Refusal(pub StatusCode, pub String);

pub(super) type Answer<T = Response> = Result<T, Refusal>;

impl Refusal {
    pub fn forbidden(reason: impl Into<String>) -> Self {
        Self(StatusCode::FORBIDDEN, reason.into())
    }

    pub fn not_found(reason: impl Into<String>) -> Self {
        Self(StatusCode::NOT_FOUND, reason.into())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        if let Error::Input(message) = error {
            return Self(StatusCode::BAD_REQUEST, sentence(&message));
        }
        // The cause may name files or students, so only the terminal gets it.
        let _ = writeln!(io::stderr(), "error: {error}");
        Self(StatusCode::INTERNAL_SERVER_ERROR, "The league has a fault. Tell the teacher.".into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

/// A message as a page shows it, with a capital and a full stop.
pub(super) fn sentence(message: &str) -> String {
    let mut letters = message.trim_end_matches('.').chars();
    let first: String = letters.next().into_iter().flat_map(char::to_uppercase).collect();
    format!("{first}{}.", letters.as_str())
}
