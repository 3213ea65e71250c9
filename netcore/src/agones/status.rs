//! What the sidecar says of this server.

use std::net::{IpAddr, SocketAddr};

use serde::Deserialize;

/// The sidecar may leave out any field that is empty.
#[derive(Default, Deserialize)]
#[serde(default)]
struct GameServer {
    #[serde(alias = "objectMeta")]
    object_meta: Option<Metadata>,
    status: Option<GameServerStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    annotations: Option<Annotations>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Annotations {
    #[serde(rename = "agones.dev/last-allocated")]
    last_allocated: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct GameServerStatus {
    /// The time of the last allocation, which tells one from the next.
    #[serde(skip)]
    pub(crate) last_allocated: Option<String>,
    state: String,
    address: String,
    ports: Vec<NamedPort>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NamedPort {
    name: String,
    port: u16,
}

impl GameServerStatus {
    pub(crate) fn read(json: &[u8]) -> serde_json::Result<Self> {
        let server: GameServer = serde_json::from_slice(json)?;
        let annotations = server.object_meta.and_then(|meta| meta.annotations);
        let last_allocated = annotations.and_then(|annotations| annotations.last_allocated);
        Ok(Self { last_allocated, ..server.status.unwrap_or_default() })
    }

    pub(crate) fn is_allocated(&self) -> bool {
        self.state == "Allocated"
    }

    /// `host:port`, once there are both.
    pub(crate) fn authority(&self) -> Option<String> {
        let port = self.ports.iter().min_by_key(|port| port.name != "default")?.port;
        match self.address.parse::<IpAddr>() {
            Ok(ip) => Some(SocketAddr::new(ip, port).to_string()),
            Err(_) if self.address.is_empty() => None,
            Err(_) => Some(format!("{}:{port}", self.address)),
        }
    }
}
