//! Version 1 of the routes, as `docs/reference/directory.md` gives them.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Path, Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use netcore::session::__protocol::{
    CodeEntry, CodeRequest, Entry, Lease, MAX_REQUEST_BYTES, Results, id_of,
};
use netcore::session::{Invite, Search, SessionError, SessionId};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Config;
use crate::listings::{CodeSource, Listings};
use crate::origin::{Origin, Subnet};
use crate::rate_limit::{Period, RateLimit};
use crate::refusal::Refused;

/// The address at the other end of a request's connection.
#[derive(Clone, Copy)]
pub(crate) struct Peer(pub(crate) IpAddr);

struct DirectoryState {
    config: Config,
    listings: Mutex<Listings>,
    requests: Mutex<RateLimit>,
}

type Shared = State<Arc<DirectoryState>>;

pub(crate) fn router(config: Config) -> Router {
    let listings = Mutex::new(Listings::new(&config));
    let requests = RateLimit::new(config.max_requests_per_second, "requests", Period::Second);
    let state = Arc::new(DirectoryState { config, listings, requests: Mutex::new(requests) });
    Router::new()
        .route("/v1/codes/{code}", get(look_up))
        .route("/v1/health", get(health))
        .route("/v1/search", post(search))
        .route("/v1/sessions/{id}", get(show).put(list).delete(withdraw))
        .fallback(async || unknown(StatusCode::NOT_FOUND))
        .method_not_allowed_fallback(async || unknown(StatusCode::METHOD_NOT_ALLOWED))
        .layer(from_fn_with_state(state.clone(), identify))
        .with_state(state)
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unknown(status: StatusCode) -> Refused {
    let message = "no such route; this directory speaks version 1, under /v1";
    Refused::new(status, "unknown_route", message)
}

/// Runs before every route: finds the request's [`Origin`], and applies the rate limit.
async fn identify(
    State(state): Shared,
    Extension(Peer(peer)): Extension<Peer>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refused> {
    let origin = Origin::of(peer, request.headers(), &state.config)?;
    if !origin.is_trusted {
        lock(&state.requests).count(Subnet::of(origin.ip), Instant::now())?;
    }
    request.extensions_mut().insert(origin);
    Ok(next.run(request).await)
}

async fn health(State(state): Shared) -> Json<Value> {
    Json(json!({ "sessions": lock(&state.listings).count(Instant::now()) }))
}

async fn search(State(state): Shared, body: Body) -> Result<Json<Results>, Refused> {
    let search: Search = parse(&read(body).await?)?;
    search.check().map_err(|error| Refused::invalid(error.to_string()))?;
    Ok(Json(Results { sessions: lock(&state.listings).search(&search, Instant::now()) }))
}

async fn show(State(state): Shared, Path(id): Path<String>) -> Result<Json<Entry>, Refused> {
    let entry = id.parse().ok().and_then(|id| lock(&state.listings).get(&id, Instant::now()));
    let gone = || Refused::new(StatusCode::NOT_FOUND, "not_found", "no session has this id");
    entry.map(Json).ok_or_else(gone)
}

async fn look_up(
    State(state): Shared,
    Extension(origin): Extension<Origin>,
    Path(code): Path<String>,
) -> Result<Json<CodeEntry>, Refused> {
    let code = code.parse().map_err(|error: SessionError| Refused::invalid(error.to_string()))?;
    lock(&state.listings).look_up(code, origin, Instant::now()).map(Json)
}

async fn list(
    State(state): Shared,
    Extension(origin): Extension<Origin>,
    Path(id): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Lease>, Refused> {
    let body = read(body).await?;
    let listing = parse(&body)?;
    let (id, secret) = owned_id(&id, &headers)?;
    let source = invite_to(&id, parse(&body)?)?.map(|invite| CodeSource { secret, invite });
    let entry = Entry { id, listing: origin.locate(listing)? };
    let code = lock(&state.listings).put(entry, source, origin, &state.config, Instant::now())?;
    let expires_in_ms = state.config.expiry.as_millis().try_into().unwrap_or(u64::MAX);
    Ok(Json(Lease { expires_in_ms, code }))
}

/// An invite names its session, so no two sessions keep the same one.
fn invite_to(id: &SessionId, request: CodeRequest) -> Result<Option<String>, Refused> {
    let Some(text) = request.invite else { return Ok(None) };
    match text.parse::<Invite>() {
        Ok(invite) if invite.session() == id => Ok(Some(invite.to_string())),
        _ => Err(Refused::invalid("`invite` must be an invite to this session")),
    }
}

async fn withdraw(
    State(state): Shared,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<StatusCode, Refused> {
    let (id, _) = owned_id(&id, &headers)?;
    lock(&state.listings).remove(&id);
    Ok(StatusCode::NO_CONTENT)
}

/// Returns the id and the request's secret, if the id was made from that. Ids are public, so the
/// comparison need not take constant time.
fn owned_id<'a>(id: &str, headers: &'a HeaderMap) -> Result<(SessionId, &'a str), Refused> {
    let header = headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok());
    let secret = header.and_then(|header| header.strip_prefix("Bearer "));
    secret.map(id_of).filter(|owned| owned.as_str() == id).zip(secret).ok_or_else(|| {
        let message = "only its host can change a listing; send `Authorization: Bearer SECRET`";
        Refused::new(StatusCode::FORBIDDEN, "forbidden", message)
    })
}

async fn read(body: Body) -> Result<Bytes, Refused> {
    to_bytes(body, MAX_REQUEST_BYTES).await.map_err(|_| {
        let message = format!("the body is cut short, or has over {MAX_REQUEST_BYTES} bytes");
        Refused::new(StatusCode::PAYLOAD_TOO_LARGE, "invalid", message)
    })
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refused> {
    serde_json::from_slice(body).map_err(|cause| Refused::invalid(cause.to_string()))
}
