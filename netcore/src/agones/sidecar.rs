//! The sidecar's routes as blocking calls, each bounded in time and size.

use std::fmt::Display;
use std::time::Duration;

use ureq::http::Response;
use ureq::{Agent, Body};

use super::AgonesError;
use super::status::GameServerStatus;

const CALL_WITHIN: Duration = Duration::from_secs(1);
const MAX_RESPONSE_BYTES: u64 = 1 << 20;
const JSON: &str = "application/json";

pub(super) struct Sidecar {
    agent: Agent,
    port: u16,
}

impl Sidecar {
    pub(super) fn new(port: u16) -> Self {
        // A pod's proxy settings are for the world outside it.
        let config = Agent::config_builder().proxy(None).max_redirects(0);
        Self { agent: config.timeout_global(Some(CALL_WITHIN)).build().into(), port }
    }

    /// Calls a route that has no arguments and no result.
    pub(super) fn post(&self, path: &'static str) -> Result<(), AgonesError> {
        read(path, self.agent.post(self.url(path)).content_type(JSON).send("{}")).map(drop)
    }

    /// Sets an annotation of the server. Agones puts `agones.dev/sdk-` before the key.
    pub(super) fn annotate(&self, key: &str, value: &str) -> Result<(), AgonesError> {
        let path = "/metadata/annotation";
        let body = serde_json::json!({ "key": key, "value": value }).to_string();
        read(path, self.agent.put(self.url(path)).content_type(JSON).send(body)).map(drop)
    }

    pub(super) fn status(&self) -> Result<GameServerStatus, AgonesError> {
        let path = "/gameserver";
        let body = read(path, self.agent.get(self.url(path)).call())?;
        GameServerStatus::read(&body).map_err(|error| failure(path, error))
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }
}

fn read(
    path: &'static str,
    response: Result<Response<Body>, ureq::Error>,
) -> Result<Vec<u8>, AgonesError> {
    let mut response = response.map_err(|error| failure(path, error))?;
    if !response.status().is_success() {
        return Err(failure(path, response.status()));
    }
    let body = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec();
    body.map_err(|error| failure(path, error))
}

fn failure(path: &'static str, cause: impl Display) -> AgonesError {
    AgonesError::Call { path, cause: cause.to_string().escape_debug().take(200).collect() }
}
