//! The error responses.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use netcore::session::__protocol::Refusal;

#[derive(Debug)]
pub(crate) struct Refused {
    status: StatusCode,
    error: &'static str,
    message: String,
}

impl Refused {
    pub(crate) fn new(status: StatusCode, error: &'static str, message: impl Into<String>) -> Self {
        Self { status, error, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid", message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, "limit", message)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        tracing::trace!(status = self.status.as_u16(), error = self.error, "request refused");
        let body = Refusal { error: self.error.to_owned(), message: self.message };
        (self.status, Json(body)).into_response()
    }
}
