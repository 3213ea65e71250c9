//! The random things that players and the server's game code do to the arena.

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use crate::features::Feature;
use crate::game::arena::{self, Controls, FLOOR_HEIGHT, Fighter, Puck, Stopwatch};
use crate::model::settings::{Reach, Settings};
use crate::random::{self, one_of};
use crate::tally::Event;

const MAX_PUCKS: usize = 4;

/// What each of the arena's actors starts with.
pub(super) fn first_settings() -> Settings {
    Settings { reach: Reach::Everyone, ..Settings::default() }
}

/// A machine's input for a frame. It walks in circles and rests, and holds each button for long enough
/// that others guess at it.
fn controls(frame: u32, machine: usize) -> Controls {
    let phase = frame + 17 * machine as u32;
    let is_walking = phase % 70 < 55;
    Controls {
        heading: if is_walking { Vec2::from_angle(phase as f32 / 7.0) } else { Vec2::ZERO },
        fire: phase % 45 < 14 || phase.is_multiple_of(31),
        blink: phase % 130 == 100,
    }
}

impl Run {
    /// Has each machine drive all the fighters that it can for a frame, or stop them.
    pub(super) fn steer_fighters(&mut self, frame: Option<u32>) {
        let steer = |world: &mut World, machine| {
            let input = frame.map(|frame| controls(frame, machine)).unwrap_or_default();
            for fighter in world.refs::<Fighter>() {
                world.set_input(fighter, input);
            }
        };
        steer(self.sim.server(), 0);
        for (index, machine) in self.machines.iter().enumerate() {
            steer(self.sim.client(machine.client), index + 1);
        }
    }

    pub(super) fn disturb_the_arena(&mut self, rng: &mut Rng) {
        let world = self.sim.server();
        let actors: Vec<_> = arena::bodies(world).map(|body| body.id).collect();
        let has_room = world.refs::<Puck>().len() < MAX_PUCKS && self.server_model.map.is_some();
        match rng.choice(actors) {
            _ if rng.u8(..6) == 0 && has_room => {
                let at = Vec3::new(rng.f32() * 4.0 - 2.0, rng.f32() * 4.0 - 2.0, 0.0).into();
                let velocity = Vec2::from_angle(rng.f32() * 7.0) * Puck::SPEED;
                let puck = world.spawn(Puck { at, velocity, ..Puck::default() });
                self.log(format!("spawn {puck:?}"));
            }
            Some(actor) => {
                for _ in 0..one_of(rng, [1, 1, 2, 3]) {
                    if let Some(what) = self.disturb_a_body(actor, &mut rng.fork()) {
                        self.log(format!("{actor} of the arena {what}"));
                    }
                }
            }
            None => {}
        }
    }

    fn disturb_a_body(&mut self, actor: NetId, rng: &mut Rng) -> Option<String> {
        let features = self.setup.features;
        let controller = self.any_controller(rng);
        let world = self.sim.server();
        let name = world.type_of(actor)?.name();
        let what = match rng.u8(..24) {
            0..6 => {
                use PredictedBy::{Everyone, Nobody, Owner, Within};
                let predicted_by = one_of(rng, [Owner, Everyone, Within(3.0), Nobody]);
                world.configure(actor, |settings| settings.predicted_by(predicted_by));
                self.tally.count(Event::PredictorsChanged);
                format!("is predicted by {predicted_by:?}")
            }
            6 | 7 => {
                let to = Vec2::from_angle(rng.f32() * 7.0) * 3.0;
                arena::displace(world, actor, |at| {
                    at.teleport(to.extend(at.z + 3.0 * FLOOR_HEIGHT))
                });
                "is teleported".into()
            }
            8 => {
                arena::push(world, actor);
                "is pushed".into()
            }
            9 => {
                world.destroy(actor);
                "is destroyed".into()
            }
            10..13 if features.has(Feature::Ownership) => {
                let owner = controller.filter(|_| rng.u8(..4) > 0);
                match owner {
                    Some(owner) => world.set_owner(actor, owner),
                    None => world.clear_owner(actor),
                }
                format!("goes to {owner:?}")
            }
            13 if features.has(Feature::Ownership) && name == "Fighter" => {
                let is_autonomous = rng.bool();
                world.set_autonomous(actor, is_autonomous);
                format!("is autonomous: {is_autonomous}")
            }
            14 | 15 if features.has(Feature::Subobjects) => {
                let added = world.subobjects::<Stopwatch>(actor).nth(1);
                match added {
                    Some(added) => {
                        world.destroy(added);
                        format!("loses {added:?}")
                    }
                    None => format!("gets {:?}", world.add_subobject(actor, Stopwatch::default())),
                }
            }
            16 if features.has(Feature::Conditions) && name == "Puck" => {
                let cond = random::cond(rng);
                world.set_field_condition(actor, Puck::GOALS_FIELD, cond);
                format!("has `goals` under {cond:?}")
            }
            17 if features.has(Feature::Freezing) && rng.bool() => {
                world.tear_off(actor);
                self.arena.torn_off.insert(actor);
                "is torn off".into()
            }
            18.. => return Some(self.alter_a_body(actor, rng)),
            _ => return None,
        };
        Some(format!("({name}) {what}"))
    }

    fn alter_a_body(&mut self, actor: NetId, rng: &mut Rng) -> String {
        let settings = self.arena.altered.entry(actor).or_insert_with(first_settings);
        if rng.u8(..4) == 0 && self.setup.features.has(Feature::Relevancy) {
            // Most viewers are in the middle, so it goes in and out of view as it moves.
            settings.reach = Reach::ByRules;
            settings.cull_distance = Some(2.5);
        } else {
            random::alter(rng, self.setup.features, settings);
        }
        let settings = *settings;
        self.sim.server().configure(actor, |old| settings.build().predicted_by(old.predictors()));
        format!("has {settings:?}")
    }
}
