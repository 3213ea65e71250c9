//! Why a client has rolled back.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::Duration;

use netcore_runtime::wire::NetId;
use netcore_runtime::world::{PredictionView, World};

const KEPT: usize = 64;

/// The first difference between a client's prediction and the server's result, in one rollback.
///
/// [`recent_rollbacks`](super::Prediction::recent_rollbacks) lists them. Each is also logged at the level
/// `debug`, as it prints.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rollback {
    /// The earliest tick that was found to differ, as [`Tick::number`](super::Tick::number). The server
    /// does not send every tick, so the mistake can lie in one a little before it.
    pub tick: u64,
    /// That tick's [`time`](super::Tick::time).
    pub time: Duration,
    /// The actor or subobject that differed.
    pub object: NetId,
    /// The name of its type.
    pub type_name: &'static str,
    /// The field that differed. `None` if the client had predicted that the actor did not exist.
    pub field: Option<String>,
    /// What the client had predicted.
    pub predicted: String,
    /// What the server had.
    pub server: String,
    /// How many ticks ran again.
    pub replayed_ticks: u64,
    /// The tick lay before the [window](crate::Game::rollback_window), so the client took the server's
    /// state as its present.
    pub is_snap: bool,
}

impl fmt::Display for Rollback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, object, type_name, predicted, server, replayed_ticks, .. } = self;
        write!(f, "in tick {tick}, ")?;
        if let Some(field) = &self.field {
            write!(f, "`{field}` of ")?;
        }
        write!(f, "{type_name}{object} was {server} on the server, but predicted as {predicted}")?;
        match self.is_snap {
            true => {
                f.write_str("; that is beyond the rollback window, so the client snapped to it")
            }
            false => write!(f, "; {replayed_ticks} ticks ran again"),
        }
    }
}

/// A resource of the instance.
#[derive(Default)]
pub(super) struct RollbackLog {
    count: u64,
    recent: VecDeque<Rollback>,
    /// By actor, in this map.
    corrections: BTreeMap<NetId, u64>,
}

impl RollbackLog {
    pub(super) fn of(world: &mut World) -> &mut Self {
        if world.resource::<Self>().is_none() {
            world.insert_resource(Self::default());
        }
        world.resource_mut().expect("the log has just been inserted")
    }

    pub(super) fn count(&self) -> u64 {
        self.count
    }

    pub(super) fn recent(&self) -> Vec<Rollback> {
        self.recent.iter().cloned().collect()
    }

    pub(super) fn corrections(&self, world: &World, actor: NetId) -> u64 {
        let actor = PredictionView::of(world).find(actor).map_or(actor, |actor| actor.id());
        self.corrections.get(&actor).copied().unwrap_or(0)
    }

    pub(super) fn add(&mut self, rollback: Rollback) {
        tracing::debug!("rollback: {rollback}");
        self.count += 1;
        if self.recent.len() == KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back(rollback);
    }

    pub(super) fn add_correction(&mut self, actor: NetId) {
        *self.corrections.entry(actor).or_default() += 1;
    }

    /// Forgets the corrections of the actors that are gone, or of all.
    pub(super) fn forget_corrections(world: &mut World, is_new_map: bool) {
        world.with_resource(|world, log: &mut Self| {
            log.corrections
                .retain(|&actor, _| !is_new_map && PredictionView::of(world).find(actor).is_some());
        });
    }
}
