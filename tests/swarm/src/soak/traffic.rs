//! The actors and the players that come and go during a soak.

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};

use crate::features::Features;
use crate::game::fields::FieldMut;
use crate::game::mode::SLOW_LOGIN;
use crate::game::types::{self, Chest, Hero, Part, Rpc};
use crate::model::settings::Settings;
use crate::random::{self, one_of};

const MAX_ACTORS: usize = 24;
const MAX_PARTS: usize = 5;
/// Texts that kept growing by inserts would keep raising the peaks of buffers.
const MAX_TEXT: usize = 3_000;
pub(super) const SECOND_SERVER: &str = "east";

/// The spawned actors of one server.
#[derive(Default)]
pub(super) struct SpawnedActors {
    actors: Vec<NetId>,
    pub(super) spawned: u64,
    pub(super) parts_added: u64,
    pub(super) writes: u64,
    /// The most occupants that one slot has had.
    pub(super) generation: u64,
}

impl SpawnedActors {
    /// Does one random thing to an actor, which may also be a level's or a player's.
    pub(super) fn make_move(&mut self, world: &mut World, rng: &mut Rng) {
        let heroes = world.iter::<Hero>().map(|(id, _)| id.id());
        let all: Vec<_> = heroes.chain(world.iter::<Chest>().map(|(id, _)| id.id())).collect();
        let Some(actor) = rng.choice(all.iter().copied()) else { return };
        let parts: Vec<_> = world.subobjects::<Part>(actor).map(NetRef::id).collect();
        let object = rng.choice(parts.iter().copied()).filter(|_| rng.bool()).unwrap_or(actor);
        let player = rng.choice(world.controllers());
        let is_ours = self.actors.contains(&actor);
        match (rng.u8(..24), player) {
            (0 | 1, _) => self.spawn(world, rng),
            (2, _) if parts.len() < MAX_PARTS => {
                world.add_subobject(object, Part::default());
                self.parts_added += 1;
            }
            // A chest's first two subobjects are static, and so are spared.
            (3, _) if parts.len() > 2 => world.destroy(parts[parts.len() - 1]),
            (4, Some(player)) if is_ours => world.set_owner(actor, player),
            (5, _) if is_ours => world.configure(actor, |_| settings(rng).build()),
            (6, _) if is_ours && rng.u8(..8) == 0 => world.set_hidden(actor, rng.bool()),
            (7..11, _) => {
                let rpc = one_of(rng, [Rpc::Multicast, Rpc::MulticastReliable, Rpc::Client]);
                types::call(world, object, None, rpc, 0, random::text(rng));
            }
            (11, Some(player)) => {
                let member = one_of(rng, [object, player.id()]);
                let group = random::group(rng);
                if rng.bool() {
                    world.join_group(member, group)
                } else {
                    world.leave_group(member, group)
                }
            }
            _ => {
                let fields = types::read(world, object).expect("it is of the cast");
                let name = fields[rng.usize(..fields.len())].name;
                let target = rng.choice(all);
                types::write(world, object, name, |place| match place {
                    FieldMut::Text(text) => {
                        random::edit(rng, FieldMut::Text(text), target);
                        text.truncate(MAX_TEXT);
                        text.shrink_to_fit();
                    }
                    _ => random::edit(rng, place, target),
                });
                self.writes += 1;
            }
        }
    }

    fn spawn(&mut self, world: &mut World, rng: &mut Rng) {
        if self.actors.len() == MAX_ACTORS {
            world.destroy(self.actors.swap_remove(rng.usize(..MAX_ACTORS)));
        }
        let spawn = Spawn::new().settings(settings(rng).build());
        let actor = if rng.bool() {
            world.spawn_with(Hero::default(), spawn).id()
        } else {
            world.spawn_with(Chest::default(), spawn).id()
        };
        // An id prints as `#slot.generation`.
        let generation = actor.to_string().split_once('.').and_then(|(_, it)| it.parse().ok());
        self.generation = self.generation.max(generation.unwrap_or(1));
        self.spawned += 1;
        self.actors.push(actor);
    }

    /// Destroys the spawned actors and empties the lists of the rest, so that one hour's end
    /// compares with another's.
    pub(super) fn clear(&mut self, world: &mut World) {
        for actor in self.actors.drain(..) {
            world.destroy(actor);
        }
        let parts = world.iter::<Part>().map(|(id, _)| id.id());
        for object in world.actors().chain(parts).collect::<Vec<_>>() {
            for field in types::read(world, object).unwrap_or_default().iter() {
                types::write(world, object, field.name, |place| {
                    if let FieldMut::List(list) = place {
                        list.clear();
                    }
                });
            }
        }
    }
}

fn settings(rng: &mut Rng) -> Settings {
    random::settings(rng, Features::ALL, false)
}

/// A guest's machine joins either server, leaves it in some way, or changes its split screen.
pub(super) fn move_guest(sim: &mut Sim, guest: ClientId, rng: &mut Rng) {
    let first_server = sim.join_url();
    let is_in = !sim.client_ref(guest).is_server();
    let player = sim.client_ref(guest).local_controller();
    let world = sim.client(guest);
    let is_on_first = world.server_url().is_some_and(|url| url.host() != SECOND_SERVER);
    match (rng.u8(..12), player) {
        (0, _) if is_in => sim.disconnect(guest),
        (1, _) => world.browse("/").expect("there is a default map"),
        (2, Some(player)) if is_in && is_on_first => sim.server().kick(player, "time is up"),
        (3 | 4, _) if is_in => world.reconnect().expect("it has a server"),
        (5, _) => _ = world.add_local_player(""),
        (6, _) => {
            for it in world.local_controllers().into_iter().skip(1) {
                world.remove_local_player(it);
            }
        }
        _ => {
            let server = one_of(rng, [&first_server, &first_server, SECOND_SERVER]);
            let options = one_of(rng, ["", SLOW_LOGIN, "spectate"]);
            world.client_travel(format!("{server}?{options}")).expect("that is a URL");
        }
    }
}
