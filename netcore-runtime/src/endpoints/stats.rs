//! A snapshot of what has been sent, and of how each connection is doing.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use super::NetworkPath;
use crate::connection::Connection;
use crate::replication::{Costs, SendCounts};
use crate::schema::Schema;
use crate::world::ConnectionId;

/// The figures of one machine. Counts are totals: take two snapshots for a rate. It prints as tables.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Stats {
    /// On a server, each client that has joined. On a client, its server.
    pub connections: Vec<ConnectionStats>,
    /// Each type, over all connections. Empty unless this is a server with detailed statistics on.
    pub types: Vec<TypeStats>,
}

/// The figures of one connection, from this end. Bytes are payload, without the transport's own.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct ConnectionStats {
    /// `None` on a client.
    pub connection: Option<ConnectionId>,
    /// How its datagrams travel, as of the last quarter of a second. `None` if its transport does
    /// not say.
    pub path: Option<NetworkPath>,
    /// Bytes sent.
    pub bytes_sent: u64,
    /// Bytes received.
    pub bytes_received: u64,
    /// Packets sent.
    pub packets_sent: u64,
    /// Packets received.
    pub packets_received: u64,
    /// Packets that were not acknowledged in time.
    pub packets_lost: u64,
    /// The share of about the last hundred packets that were lost, from 0 to 1.
    pub loss: f32,
    /// The smoothed round-trip time. It includes each end's wait for its next frame.
    pub ping: Duration,
    /// The bytes a second that may be sent now: the budget, or less on a congested path.
    pub bandwidth: Option<u32>,
    /// Unreliable calls that never left, for want of bandwidth.
    pub calls_dropped: u64,
    /// The share of about the last thirty sends in which an actor had to wait, from 0 to 1.
    pub saturation: f32,
    /// How many times an actor had something to send, whether or not it was sent then.
    pub actors_considered: u64,
    /// How many times an actor was spawned, updated or removed.
    pub actors_sent: u64,
    /// How many of the server's actors the client has now.
    pub actors: usize,
    /// How many of those are dormant. Only a server knows.
    pub actors_dormant: usize,
}

/// What one type has cost.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeStats {
    /// The type's name.
    pub name: &'static str,
    /// How many spawns and updates were sent. A subobject's count as its actor's.
    pub updates: u64,
    /// The bytes of those.
    pub bytes: u64,
    /// Each replicated field.
    pub fields: Vec<FieldStats>,
    /// Each RPC.
    pub rpcs: Vec<RpcStats>,
}

/// What one field has cost.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldStats {
    /// The field's name.
    pub name: String,
    /// How many updates carried it.
    pub updates: u64,
    /// Its bytes in those.
    pub bytes: u64,
}

/// What one RPC has cost.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RpcStats {
    /// The method's name.
    pub name: &'static str,
    /// How many calls were sent, counting each recipient.
    pub calls_sent: u64,
    /// Their bytes, without resends.
    pub bytes_sent: u64,
    /// How many calls from clients reached validation.
    pub calls_received: u64,
    /// The bytes of their arguments.
    pub bytes_received: u64,
}

impl Stats {
    /// The figures of one of a server's connections.
    pub fn connection(&self, connection: ConnectionId) -> Option<&ConnectionStats> {
        self.connections.iter().find(|stats| stats.connection == Some(connection))
    }

    /// The figures of the type with this name.
    pub fn of_type(&self, name: &str) -> Option<&TypeStats> {
        self.types.iter().find(|stats| stats.name == name)
    }
}

impl ConnectionStats {
    pub(super) fn of_client(connection: &Connection, actors: usize) -> Self {
        Self {
            bytes_sent: connection.traffic.bytes_sent,
            bytes_received: connection.traffic.bytes_received,
            packets_sent: connection.traffic.packets_sent,
            packets_received: connection.traffic.packets_received,
            packets_lost: connection.sent.lost,
            loss: connection.sent.loss,
            ping: connection.rtt.get(),
            bandwidth: connection.budget.rate().map(|rate| rate as u32),
            calls_dropped: connection.unreliable.dropped,
            actors,
            ..Self::default()
        }
    }

    pub(super) fn of_server(
        id: ConnectionId,
        connection: &Connection,
        counts: SendCounts,
        actors_dormant: usize,
        actors: usize,
    ) -> Self {
        let SendCounts { saturation, actors_left, actors_sent } = counts;
        let actors_considered = actors_sent + actors_left;
        Self {
            connection: Some(id),
            saturation,
            actors_considered,
            actors_sent,
            actors_dormant,
            ..Self::of_client(connection, actors)
        }
    }
}

pub(super) fn type_stats(schema: &Schema, costs: &Costs) -> Vec<TypeStats> {
    let types = schema.types().iter().zip(&costs.0).map(|(info, costs)| {
        let fields = info.fields.iter().zip(&costs.fields).map(|(field, cost)| FieldStats {
            name: field.name.clone(),
            updates: cost.count,
            bytes: cost.bytes(),
        });
        let calls = costs.calls_sent.iter().zip(&costs.calls_received);
        let rpcs = info.rpcs.iter().zip(calls).map(|(rpc, (sent, received))| RpcStats {
            name: rpc.name(),
            calls_sent: sent.count,
            bytes_sent: sent.bytes(),
            calls_received: received.count,
            bytes_received: received.bytes(),
        });
        let updates = costs.updates.count;
        let bytes = costs.updates.bytes();
        TypeStats {
            name: info.name,
            updates,
            bytes,
            fields: fields.collect(),
            rpcs: rpcs.collect(),
        }
    });
    types.collect()
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "connection    bytes out   bytes in  packets out   loss     ping  saturated  actors  dormant  path"
        )?;
        for stats in &self.connections {
            writeln!(
                f,
                "{:<12} {:>10} {:>10} {:>12} {:>5.1}% {:>5} ms {:>9.0}% {:>7} {:>8}  {}",
                stats.connection.map_or("server".into(), |id| id.to_string()),
                stats.bytes_sent,
                stats.bytes_received,
                stats.packets_sent,
                stats.loss * 100.0,
                stats.ping.as_millis(),
                stats.saturation * 100.0,
                stats.actors,
                stats.actors_dormant,
                stats.path.map_or("-".into(), |path| path.to_string()),
            )?;
        }
        let mut tables: Vec<_> = self.types.iter().map(rows_of).collect();
        tables.retain(|rows| rows[0].1 > 0);
        tables.sort_by_key(|rows| Reverse(rows[0].2));
        if !tables.is_empty() {
            writeln!(f, "\n{:<32} {:>10} {:>10}", "type, field or RPC", "count", "bytes")?;
        }
        for (name, count, bytes) in tables.into_iter().flatten() {
            writeln!(f, "{name:<32} {count:>10} {bytes:>10}")?;
        }
        Ok(())
    }
}

/// The name, count and bytes of a type with its calls, and then of each field and RPC that was used.
fn rows_of(stats: &TypeStats) -> Vec<(String, u64, u64)> {
    let fields = stats.fields.iter().map(|it| (format!("  .{}", it.name), it.updates, it.bytes));
    let rpcs = stats.rpcs.iter().map(|it| {
        let calls = it.calls_sent + it.calls_received;
        (format!("  {}()", it.name), calls, it.bytes_sent + it.bytes_received)
    });
    // A subobject has no updates of its own.
    let state = if stats.updates > 0 {
        (stats.updates, stats.bytes)
    } else {
        fields.clone().fold((0, 0), |sum, row| (sum.0.max(row.1), sum.1 + row.2))
    };
    let (count, bytes) = rpcs.clone().fold(state, |sum, row| (sum.0 + row.1, sum.1 + row.2));
    let used = fields.chain(rpcs).filter(|row| row.1 > 0);
    [(stats.name.to_owned(), count, bytes)].into_iter().chain(used).collect()
}
