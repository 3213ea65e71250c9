//! Saves and restores at random.
//!
//! A *reload* saves one actor, destroys it and restores it in the running game. The model gives the
//! new actor the old one's state, so the checks of every client apply to it. A *restart* restores the
//! world's snapshot on a fresh server, and compares the two.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::Sim;
use netcore::snapshot::{Restored, Snapshot, SnapshotError, SpreadSnapshot};

use super::Run;
use crate::breach::{Breach, Checked, Guarantee, uphold};
use crate::game::fields::{Field, Value};
use crate::game::maps;
use crate::game::types::{self, Chest, Hero, Part};
use crate::model::server::{ActorModel, Links};
use crate::tally::Event;

fn failed(error: SnapshotError) -> Breach {
    Guarantee::Snapshots.breach(error)
}

fn restore(world: &mut World, snapshot: Snapshot, is_stored: bool) -> Checked<Restored> {
    let snapshot = match is_stored {
        true => Snapshot::from_bytes(&snapshot.to_bytes()).map_err(failed)?,
        false => snapshot,
    };
    let restored = world.restore(&snapshot).map_err(failed)?;
    uphold!(Snapshots, restored.skipped().is_empty(), "it skips {:?}", restored.skipped());
    Ok(restored)
}

fn compare_fields(saved: &[Field], world: &World, id: NetId, restored: &Restored) -> Checked {
    let found = types::read(world, id).unwrap_or_default();
    uphold!(Snapshots, found.len() == saved.len(), "{id} has another type");
    for (saved, found) in saved.iter().zip(&*found) {
        let expected = match saved.value {
            Value::Target(target) => {
                Value::Target(target.map(|it| restored.id(it).unwrap_or_default()))
            }
            ref value => value.clone(),
        };
        let Field { name, value, .. } = found;
        uphold!(Snapshots, *value == expected, "`{name}` of {id} is {value:?}, not {expected:?}");
    }
    Ok(())
}

/// Whether the actor is the pawn of a player or a bot, or is owned by one.
fn leaves_with_a_player(world: &World, actor: NetId) -> bool {
    let owners = std::iter::successors(Some(actor), |&below| world.owner(below));
    let mut controllers = owners.filter_map(|owner| world.controller_of(owner));
    controllers.any(|controller| world.get(controller.cast::<PlayerController>()).is_some())
}

impl Run {
    pub(super) fn save_and_restore(&mut self, rng: &mut Rng) -> Checked {
        if self.server_model.map.is_none() {
            return Ok(());
        }
        match (rng.u8(..8), self.any_actor(rng, u64::MAX)) {
            (0, _) => {
                let snapshot = self.sim.server_ref().snapshot_world().map_err(failed)?;
                self.restart(snapshot, rng.bool())
            }
            (1, _) => {
                self.spread.get_or_insert_with(SpreadSnapshot::new);
                Ok(())
            }
            (_, Some(actor)) if !self.server_model.tear_offs.contains_key(&actor) => {
                self.reload(actor, rng.bool())
            }
            _ => Ok(()),
        }
    }

    /// With no budget, a step copies a fixed number of actors. So a seed plays the same each time.
    pub(super) fn step_spread_snapshot(&mut self) -> Checked {
        let Some(spread) = &mut self.spread else { return Ok(()) };
        let snapshot = spread.step(self.sim.server(), Duration::ZERO).map_err(failed)?;
        let Some(snapshot) = snapshot.filter(|_| self.server_model.map.is_some()) else {
            return Ok(());
        };
        self.spread = None;
        self.tally.count(Event::SpreadSnapshot);
        self.restart(snapshot, true)
    }

    fn reload(&mut self, old: NetId, is_stored: bool) -> Checked {
        let world = self.sim.server();
        let model = &mut self.server_model;
        let members: Vec<NetId> =
            [old].into_iter().chain(world.subobjects::<Part>(old).map(NetRef::id)).collect();
        let snapshot = world.snapshot([old]).map_err(failed)?;
        world.destroy(old);
        let restored = restore(world, snapshot, is_stored)?;
        let new = restored.actors()[0];

        let ActorModel { settings, is_autonomous, is_streamed, .. } = model.actors[&old];
        let actor_model = ActorModel { settings, is_autonomous, is_streamed, ..Default::default() };
        model.add_actor(world, new, model.objects[&old].birth, actor_model)?;
        let parts = world.subobjects::<Part>(new).count();
        uphold!(Snapshots, 1 + parts == members.len(), "{new} has {parts} subobjects");
        for member in members {
            let id = restored.id(member).ok_or(Guarantee::Snapshots.breach("an object is lost"))?;
            compare_fields(&model.objects[&member].fields, world, id, &restored)?;
            model.pass_on(member, id);
        }
        self.tally.count(Event::Reload);
        self.log(format!("{old} is saved, destroyed, and restored as {new}"));
        Ok(())
    }

    fn restart(&mut self, snapshot: Snapshot, is_stored: bool) -> Checked {
        self.log("the world is restored on a fresh server".into());
        self.tally.count(Event::Restart);
        let mut fresh = Sim::dedicated(self.setup.game(), 0);
        let map = snapshot.map_name().to_owned();
        if fresh.server().map_name() != Some(&map) {
            fresh.server().browse(&*map).expect("the game has its own maps");
        }
        fresh.run_until(|sim| {
            sim.server().map_name() == Some(&map) && maps::visit(sim.server()).is_some()
        });
        // A snapshot would leave a level that was unloaded as the fresh server has built it.
        if self.server_model.is_unloaded {
            fresh.server().unload_level(maps::STREAMED);
        }
        let restored = restore(fresh.server(), snapshot, is_stored)?;

        let world = self.sim.server_ref();
        let mut expected = BTreeSet::new();
        for (&old, object) in self.server_model.objects.iter().filter(|(_, it)| !it.is_dying) {
            if leaves_with_a_player(world, object.actor) {
                continue;
            }
            let lost = || Guarantee::Snapshots.breach(format_args!("{old} is lost"));
            let new = restored.id(old).ok_or_else(lost)?;
            compare_fields(&object.fields, fresh.server_ref(), new, &restored)?;
            self.compare_relations(old, fresh.server_ref(), new, &restored)?;
            expected.insert(new);
        }
        let fresh = fresh.server_ref();
        let heroes = fresh.refs::<Hero>().into_iter().map(NetRef::id);
        let chests = fresh.refs::<Chest>().into_iter().map(NetRef::id);
        let parts = fresh.refs::<Part>().into_iter().map(NetRef::id);
        let found: BTreeSet<NetId> = heroes.chain(chests).chain(parts).collect();
        uphold!(Snapshots, found == expected, "it has {found:?}, and not {expected:?}");
        Ok(())
    }

    /// Compares all that the world tells of an object, besides its fields.
    fn compare_relations(
        &self,
        old: NetId,
        fresh: &World,
        new: NetId,
        restored: &Restored,
    ) -> Checked {
        let world = self.sim.server_ref();
        let renamed = |link: Option<NetId>| restored.id(link?);
        let links = Links::read(world, old);
        let links = Links {
            owner: renamed(links.owner),
            instigator: renamed(links.instigator),
            parent: renamed(links.parent),
            controller: renamed(links.controller),
            is_hidden: links.is_hidden,
        };
        let groups = |world: &World, id| BTreeSet::from_iter(world.groups(id).to_vec());
        let state = |world: &World, id| (world.settings(id), world.location(id), groups(world, id));
        let expected = (links, renamed(world.parent(old)), state(world, old));
        let found = (Links::read(fresh, new), fresh.parent(new), state(fresh, new));
        uphold!(Snapshots, found == expected, "{old} has {found:?}, and not {expected:?}");
        Ok(())
    }
}
