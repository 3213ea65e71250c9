//! Orders the server to travel, and updates the model when it leaves or enters a map.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use super::login::Identity;
use crate::breach::{Checked, Guarantee, uphold};
use crate::features::Feature;
use crate::game::maps::{self, MAPS};
use crate::model::server::ActorModel;
use crate::model::views::Replica;
use crate::random::one_of;
use crate::tally::Event;

/// A client that falls eight maps behind is dropped, which no game here comes near.
const MAX_TRAVELS: u32 = 4;
/// A server that leaves sooner than this has had an answer from every client.
const NOTICE: Duration = Duration::from_secs(4);

/// An order to travel that the server has yet to carry out.
pub(super) struct TravelOrder {
    ordered_at: Duration,
    /// The calls with lower numbers were made before the order.
    first_call: u32,
    is_seamless: bool,
}

impl Run {
    pub(super) fn order_travel(&mut self, rng: &mut Rng) {
        let is_seamless = rng.u8(..5) < 3;
        let map = one_of(rng, MAPS);
        let feature = if is_seamless { Feature::SeamlessTravel } else { Feature::HardTravel };
        if !self.has(feature) || self.travels == MAX_TRAVELS {
            return;
        }
        self.travels += 1;
        let travel = Travel::to(format!("/{map}"));
        let travel = if is_seamless { travel.seamless() } else { travel };
        self.sim.server().server_travel(travel).expect("the game has that map");
        let first =
            TravelOrder { ordered_at: self.sim.now(), first_call: self.call_count, is_seamless };
        self.travel_order.get_or_insert(first).is_seamless = is_seamless;
        self.log(format!("travel to {map} (seamless: {is_seamless})"));
    }

    /// The server has left a map in this frame, or entered one, or both.
    pub(super) fn change_map(&mut self) -> Checked {
        if self.server_model.map.take().is_some() {
            self.leave_map()?;
        }
        self.enter_map()
    }

    fn leave_map(&mut self) -> Checked {
        let travel_order =
            self.travel_order.take().ok_or(Guarantee::Travel.breach("it left without an order"))?;
        let now = self.sim.now();
        let is_seamless = travel_order.is_seamless;
        self.transcript.push(format!("{now:.2?}: (the server leaves its map)"));
        self.tally.count(if is_seamless { Event::SeamlessTravel } else { Event::HardTravel });
        for model in self.client_models.values().filter(|it| it.is_playing && !it.is_over) {
            if now < travel_order.ordered_at + NOTICE {
                let delivered = model.has_run_calls_before(travel_order.first_call);
                delivered
                    .map_err(|why| Guarantee::Travel.breach(why).context("it did not wait"))?;
            }
        }
        for machine in self.machines.iter_mut().filter(|_| !is_seamless) {
            machine.has_met_hard_travel = true;
            // Hard travel remembers only the players who are in the map.
            if !machine.connection.is_some_and(|it| self.client_models[&it].is_playing) {
                machine.identity = Identity::Forfeited;
            }
        }
        self.check_carried(is_seamless)?;
        self.calls.clear();
        self.server_model.has_travelled = true;
        // The effects that wait to be drawn end with their map.
        if let Some(recorder) = &mut self.recorder {
            recorder.arena.sparks.expected.clear();
        }
        for actor_model in self.server_model.actors.values_mut() {
            actor_model.is_streamed = false;
        }
        let recording = self.recorder.as_mut().map(|recorder| &mut recorder.model);
        for model in self.client_models.values_mut().chain(recording) {
            model.leave_map(&self.server_model, now);
        }
        Ok(())
    }

    fn check_carried(&mut self, is_seamless: bool) -> Checked {
        for &actor in
            self.server_model.actors.keys().filter(|&&actor| self.server_model.is_alive(actor))
        {
            let is_listed = is_seamless && self.server_model.carried.contains(&actor);
            uphold!(Travel, is_listed, "{actor} has outlived its map");
            self.tally.count(Event::CarriedActor);
        }
        Ok(())
    }

    /// Adds the new map's actors to the model. It does nothing while the server is loading.
    pub(super) fn enter_map(&mut self) -> Checked {
        let world = self.sim.server_ref();
        let server_model = &mut self.server_model;
        let Some(map) = maps::visit(world) else { return Ok(()) };
        server_model.map = Some(map);
        // What has ended on the way here is not sent, nor are its calls.
        let is_read_at_send = server_model.changes.is_read_at_send;
        server_model.end_send();
        server_model.changes.have_players_changed = true;
        server_model.changes.is_read_at_send = is_read_at_send;
        self.calls.retain(|call| server_model.is_alive(call.target));
        for (&actor, actor_model) in &mut server_model.actors {
            actor_model.forced_at = None;
            server_model.visits.insert((map, actor));
        }
        server_model.is_unloaded = false;
        server_model.has_unloaded = false;
        self.add_level_actors()
    }

    /// Adds the actors of the levels that the server has just built to the model.
    pub(super) fn add_level_actors(&mut self) -> Checked {
        let world = self.sim.server_ref();
        let server_model = &mut self.server_model;
        // Levels are built in the order of their names, and the streamed one is the first.
        let new = world.actors().filter(|actor| !server_model.actors.contains_key(actor));
        let placed: Vec<_> = new.filter_map(|id| Some((id, Replica::read(world, id)?))).collect();
        let plans = self.setup.plans_of(world).as_flattened();
        let first = self.built.len();
        for (index, ((id, copy), &(settings, is_placed))) in
            placed.into_iter().zip(plans).enumerate()
        {
            let is_streamed = index < 3;
            let location = world.location(id);
            let actor_model =
                ActorModel { settings, is_placed, is_streamed, location, ..ActorModel::default() };
            server_model.add_actor(world, id, 4 * index as u64, actor_model)?;
            if is_placed {
                self.built.push((id, copy));
            }
        }
        if !server_model.changes.is_read_at_send {
            server_model.refresh(world);
        }
        let recording = self.recorder.as_mut().map(|recorder| &mut recorder.model);
        for model in self.client_models.values_mut().chain(recording) {
            model.expect_built(&self.built[first..]);
        }
        Ok(())
    }
}
