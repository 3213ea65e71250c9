//! One moment of a replay, as the source of what the inspector shows.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Write};
use std::ops::Range;
use std::time::Duration;

use netcore_runtime::endpoints::Explanation;
use netcore_runtime::endpoints::inspection::{ActorSummary, FieldReading, connection_id};
use netcore_runtime::schema::Cond;
use netcore_runtime::wire::NetId;
use netcore_runtime::world::{ConnectionId, NetRole};

use crate::inspector::source::{InspectionSource, PlayerViewPoint};
use crate::replay::{Object, Replay, ReplayError, Value};

const MAX_VALUE_CHARS: usize = 400;
/// A file's owners may form a loop.
const MAX_OWNERS: usize = 64;

/// A replay has no controllers, so a player is found through their `PlayerState`, whose owner is
/// the controller's id.
struct RecordedPlayer {
    number: u64,
    name: String,
    state: NetId,
}

pub(super) struct ReplayMoment {
    replay: Replay,
    classes: HashMap<String, usize>,
    moment: Option<Duration>,
    /// The players, by the id of their controller.
    players: HashMap<NetId, RecordedPlayer>,
    actors: Vec<ActorSummary>,
}

impl ReplayMoment {
    pub(super) fn new(replay: Replay) -> Self {
        let classes = replay.schema().type_names().map(str::to_owned).zip(0..).collect();
        Self { replay, classes, moment: None, players: HashMap::new(), actors: Vec::new() }
    }

    pub(super) fn seek(&mut self, moment: Duration) -> Result<(), ReplayError> {
        if self.moment.take() != Some(moment) {
            self.replay.seek(moment)?;
            let states = self.replay.actors().filter(|actor| actor.type_name() == "PlayerState");
            let players = (1..).zip(states).filter_map(|(number, state)| {
                let name = serde_json::to_value(state.field("name")?).ok()?.as_str()?.to_owned();
                Some((state.ties().owner?, RecordedPlayer { number, name, state: state.id() }))
            });
            self.players = players.collect();
            self.actors = self.replay.actors().map(|actor| self.sighting(actor)).collect();
        }
        self.moment = Some(moment);
        Ok(())
    }

    fn sighting(&self, actor: Object<'_>) -> ActorSummary {
        let owner_of = |&id: &NetId| self.replay.object(id)?.ties().owner;
        let mut owners = std::iter::successors(actor.ties().owner, owner_of).take(MAX_OWNERS);
        let player = owners.find_map(|owner| self.players.get(&owner));
        ActorSummary {
            id: actor.id(),
            class: self.classes.get(actor.type_name()).copied().unwrap_or_default(),
            owner: actor.ties().owner,
            owning_connection: player.map(|player| connection_id(player.number)),
            role: NetRole::SimulatedProxy,
            remote_role: NetRole::Authority,
            dormancy: None,
            location: actor.location(),
            cull_distance: None,
            visibility: None,
        }
    }
}

impl InspectionSource for ReplayMoment {
    fn survey(
        &self,
        places: Range<usize>,
        _: Option<ConnectionId>,
        actors: &mut Vec<ActorSummary>,
    ) -> usize {
        actors.extend(self.actors.iter().skip(places.start).take(places.len()));
        self.actors.len()
    }

    fn summarise(&self, object: NetId) -> Option<ActorSummary> {
        // A file's parents may form a loop, so they are not followed up.
        let has_it = |actor: &Object<'_>| actor.subobjects().any(|part| part.id() == object);
        let actor = self.replay.object(object).filter(|it| it.parent().is_none());
        actor.or_else(|| self.replay.actors().find(has_it)).map(|actor| self.sighting(actor))
    }

    fn stand_in_for(&self, owner: NetId) -> Option<NetId> {
        let state = || self.players.get(&owner).map(|player| player.state);
        self.replay.object(owner).map(Object::id).or_else(state)
    }

    fn recorded_players(&self) -> BTreeMap<u64, String> {
        self.players.values().map(|player| (player.number, player.name.clone())).collect()
    }

    fn read(
        &self,
        actor: NetId,
        is_wanted: &dyn Fn(&str) -> bool,
        limit: usize,
    ) -> Vec<FieldReading> {
        let Some(actor) = self.replay.object(actor) else { return Vec::new() };
        let objects = std::iter::once(actor).chain(actor.subobjects());
        let fields = objects.flat_map(|object| object.fields().map(move |field| (object, field)));
        let wanted = fields.filter(|(_, (name, _))| is_wanted(name)).take(limit);
        let readings = wanted.map(|(object, (name, value))| {
            let name = match object.parent() {
                None => name.to_owned(),
                Some(_) => format!("{}{}.{name}", object.type_name(), object.id()),
            };
            FieldReading { name, cond: Cond::None, value: shorten(value) }
        });
        readings.collect()
    }

    fn explain(&self, _: NetId, _: ConnectionId) -> Option<Explanation> {
        None
    }

    fn view_points(&self, _: Option<ConnectionId>) -> Vec<PlayerViewPoint> {
        Vec::new()
    }
}

fn shorten(value: Value<'_>) -> String {
    struct Limited {
        text: String,
        chars_left: usize,
    }

    impl Write for Limited {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for char in text.chars() {
                self.chars_left = self.chars_left.checked_sub(1).ok_or(fmt::Error)?;
                self.text.push(char);
            }
            Ok(())
        }
    }

    let mut out = Limited { text: String::new(), chars_left: MAX_VALUE_CHARS };
    if write!(out, "{value}").is_ok() { out.text } else { out.text + "…" }
}
