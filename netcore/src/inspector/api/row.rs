//! An actor in JSON, and the words for its states.

use std::collections::BTreeMap;

use netcore_runtime::endpoints::inspection::{ActorSummary, FieldReading, Visibility};
use netcore_runtime::wire::NetId;
use netcore_runtime::world::{Dormancy, NetRole};
use serde_json::{Value, json};

use super::RequestContext;

/// An id without its `#`, so that it fits in a URL.
pub(super) fn id_text(id: NetId) -> String {
    id.to_string().split_off(1)
}

pub(super) fn role_word(role: NetRole) -> &'static str {
    match role {
        NetRole::None => "none",
        NetRole::SimulatedProxy => "simulated",
        NetRole::AutonomousProxy => "autonomous",
        NetRole::Authority => "authority",
    }
}

pub(super) fn dormancy_word(dormancy: Dormancy) -> &'static str {
    match dormancy {
        Dormancy::Never => "never",
        Dormancy::DormantAll => "dormant",
        Dormancy::DormantPartial => "partial",
        Dormancy::Initial => "initial",
        _ => "awake",
    }
}

pub(super) fn visibility_word(visibility: Visibility) -> &'static str {
    match visibility {
        Visibility::Relevant => "relevant",
        Visibility::Kept => "kept",
        Visibility::Absent => "absent",
    }
}

pub(super) fn row(
    context: &RequestContext<'_>,
    players: &BTreeMap<u64, String>,
    actor: &ActorSummary,
    fields: &[FieldReading],
) -> Value {
    let player = actor.owning_connection.map(|connection| connection.get());
    let field = |it: &FieldReading| json!({ "name": it.name, "value": it.value, "condition": format!("{:?}", it.cond) });
    json!({
        "id": id_text(actor.id),
        "type": context.type_name(actor.class),
        "owner": actor.owner.map(id_text),
        "connection": player.filter(|_| context.history.identity.replay.is_none()),
        "player": player.and_then(|player| players.get(&player)),
        "role": role_word(actor.role),
        "remote_role": role_word(actor.remote_role),
        "dormancy": actor.dormancy.map(dormancy_word),
        "location": actor.location.map(|at| at.to_array()),
        "cull_distance": actor.cull_distance,
        "visibility": actor.visibility.map(visibility_word),
        "fields": fields.iter().map(field).collect::<Vec<_>>(),
    })
}
