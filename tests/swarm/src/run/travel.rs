//! The server's way from map to map, and what the model makes of it.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use super::login::Identity;
use crate::breach::{Checked, Guarantee, uphold};
use crate::chance::one_of;
use crate::features::Feature;
use crate::game::maps::{self, MAPS};
use crate::model::scene::Facts;
use crate::model::views::Replica;
use crate::tally::Event;

/// A client that falls eight maps behind is dropped, which no game here comes near.
const MAX_TRAVELS: u32 = 4;
/// A server that leaves sooner than this has had an answer from every client.
const NOTICE: Duration = Duration::from_secs(4);

/// An order to travel that the server has yet to carry out.
pub(super) struct Voyage {
    ordered_at: Duration,
    /// The calls with lower numbers were made before it.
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
        let first = Voyage { ordered_at: self.sim.now(), first_call: self.call_count, is_seamless };
        self.voyage.get_or_insert(first).is_seamless = is_seamless;
        self.tell(format!("travel to {map} (seamless: {is_seamless})"));
    }

    /// The server has left a map in this frame, or entered one, or both.
    pub(super) fn change_map(&mut self) -> Checked {
        if self.scene.map.take().is_some() {
            self.leave_map()?;
        }
        self.enter_map()
    }

    fn leave_map(&mut self) -> Checked {
        let voyage =
            self.voyage.take().ok_or(Guarantee::Travel.breach("it left without an order"))?;
        let now = self.sim.now();
        let is_seamless = voyage.is_seamless;
        self.story.push(format!("{now:.2?}: (the server leaves its map)"));
        self.tally.count(if is_seamless { Event::SeamlessTravel } else { Event::HardTravel });
        for witness in self.witnesses.values().filter(|it| it.is_playing && !it.is_over) {
            if now < voyage.ordered_at + NOTICE {
                let delivered = witness.has_run_calls_before(voyage.first_call);
                delivered.map_err(|why| Guarantee::Travel.breach(why).of("it did not wait"))?;
            }
        }
        for visitor in self.visitors.iter_mut().filter(|_| !is_seamless) {
            visitor.has_met_hard_travel = true;
            // Hard travel keeps only those who are there.
            if !visitor.connection.is_some_and(|it| self.witnesses[&it].is_playing) {
                visitor.identity = Identity::Forfeited;
            }
        }
        self.check_luggage(is_seamless)?;
        self.calls.clear();
        self.scene.has_travelled = true;
        for facts in self.scene.actors.values_mut() {
            facts.is_streamed = false;
        }
        let recording = self.taping.as_mut().map(|taping| &mut taping.witness);
        for witness in self.witnesses.values_mut().chain(recording) {
            witness.leave_map(&self.scene, now);
        }
        Ok(())
    }

    fn check_luggage(&mut self, is_seamless: bool) -> Checked {
        for &actor in self.scene.actors.keys().filter(|&&actor| self.scene.is_alive(actor)) {
            let is_listed = is_seamless && self.scene.luggage.contains(&actor);
            uphold!(Travel, is_listed, "{actor} has outlived its map");
            self.tally.count(Event::CarriedActor);
        }
        Ok(())
    }

    /// Does nothing while the server is loading.
    pub(super) fn enter_map(&mut self) -> Checked {
        let world = self.sim.server_ref();
        let scene = &mut self.scene;
        let Some(map) = maps::visit(world) else { return Ok(()) };
        scene.map = Some(map);
        // What has ended on the way here is not sent, nor are its calls.
        let is_read_at_send = scene.news.is_read_at_send;
        scene.end_send();
        scene.news.has_turnover = true;
        scene.news.is_read_at_send = is_read_at_send;
        self.calls.retain(|call| scene.is_alive(call.target));
        for (&actor, facts) in &mut scene.actors {
            facts.forced_at = None;
            scene.visits.insert((map, actor));
        }
        // Levels are built in the order of their names.
        let new = world.actors().filter(|actor| !scene.actors.contains_key(actor));
        let placed: Vec<_> = new.filter_map(|id| Some((id, Replica::read(world, id)?))).collect();
        let plans = self.setup.plans_of(world).as_flattened();
        let first = self.built.len();
        for (index, ((id, copy), &(settings, is_placed))) in
            placed.into_iter().zip(plans).enumerate()
        {
            let is_streamed = index < 3;
            let location = world.location(id);
            let facts = Facts { settings, is_placed, is_streamed, location, ..Facts::default() };
            scene.add_actor(world, id, 4 * index as u64, facts)?;
            self.built.extend(is_placed.then_some((id, copy)));
        }
        if !is_read_at_send {
            scene.refresh(world);
        }
        let recording = self.taping.as_mut().map(|taping| &mut taping.witness);
        for witness in self.witnesses.values_mut().chain(recording) {
            witness.expect_built(&self.built[first..]);
        }
        Ok(())
    }
}
