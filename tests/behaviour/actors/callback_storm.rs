//! Every callback, on every machine, does random things to the world from inside the others.

use std::collections::HashSet;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};
use netcore_test_support::links::bad;

use crate::probe::joined;

struct Storm {
    rng: Rng,
    /// How many more things the callbacks may do in this frame.
    energy: u32,
    playing: HashSet<NetId>,
}

fn storm(world: &mut World) -> &mut Storm {
    world.resource_mut().unwrap()
}

fn begin(world: &mut World, id: NetId) {
    assert!(storm(world).playing.insert(id), "{id} began twice");
    meddle(world, id);
}

fn end(world: &mut World, id: NetId) {
    assert!(storm(world).playing.remove(&id), "{id} ended without being in play");
    meddle(world, id);
}

fn meddle(world: &mut World, this: NetId) {
    for _ in 0..2 {
        let Some(energy) = storm(world).energy.checked_sub(1) else { return };
        storm(world).energy = energy;
        let mut rng = storm(world).rng.fork();
        let mut ids: Vec<_> = world.actors().collect();
        ids.extend(world.refs::<Limb>().into_iter().map(NetRef::id));
        let mut pick =
            || if rng.u8(..3) == 0 { this } else { rng.choice(&ids).map_or(this, |id| *id) };
        let a = pick();
        let b = pick();
        let is_player = world.controllers().contains(&a.cast());
        match rng.u8(..13) {
            0 if ids.len() < 30 => _ = world.spawn_with(Imp::default(), Spawn::new().owner(a)),
            1 if ids.len() < 30 => _ = world.add_subobject(a, Limb::default()),
            0..=2 if !is_player => world.destroy(a),
            3 => world.set_owner(a, b),
            4 => world.possess(a, b),
            5 => world.clear_owner(a),
            6 => _ = world.rpc(a.cast::<Imp>()).shout(),
            7 => _ = world.rpc(a.cast::<Imp>()).plead(),
            8 => _ = world.rpc(a.cast::<Limb>()).twitch(),
            9 => _ = world.rpc(a.cast::<Limb>()).ache(),
            _ if !world.is_server() => {}
            10 => {
                if let Some(mut imp) = world.get_mut(a.cast::<Imp>()) {
                    imp.set_rival(Some(b));
                }
            }
            _ => {
                if let Some(mut limb) = world.get_mut(a.cast::<Limb>()) {
                    limb.set_length(rng.u8(..));
                }
            }
        }
    }
}

fn act<T>(ctx: &mut Ctx<T>) {
    let this = ctx.this().id();
    meddle(ctx, this);
}

#[derive(Replicate, Default)]
struct Imp {
    #[replicated(notify = on_rival, notify_server)]
    rival: Option<NetId>,
}

impl Actor for Imp {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Limb::default());
    }

    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        let this = ctx.this().id();
        begin(ctx, this);
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, _: EndPlay) {
        let this = ctx.this().id();
        end(ctx, this);
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        act(ctx);
    }

    fn pre_replication(&mut self, ctx: &mut Ctx<Self>) {
        act(ctx);
    }

    fn owner_changed(&mut self, ctx: &mut Ctx<Self>, _: Option<NetId>) {
        act(ctx);
    }

    fn role_changed(&mut self, ctx: &mut Ctx<Self>, _: NetRole) {
        act(ctx);
    }
}

#[rpcs]
impl Imp {
    #[rpc(multicast, reliable)]
    fn shout(&mut self, ctx: &mut Ctx<Self>) {
        act(ctx);
    }

    #[rpc(server, reliable, any_client)]
    fn plead(&mut self, ctx: &mut Ctx<Self>) {
        act(ctx);
    }

    fn on_rival(&mut self, ctx: &mut Ctx<Self>) {
        act(ctx);
    }
}

#[derive(Replicate, Default)]
struct Limb {
    #[replicated(notify = on_length, notify_server)]
    length: u8,
}

impl Subobject for Limb {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        let this = ctx.this().id();
        begin(ctx, this);
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, _: EndPlay) {
        let this = ctx.this().id();
        end(ctx, this);
    }
}

#[rpcs]
impl Limb {
    #[rpc(multicast)]
    fn twitch(&mut self, ctx: &mut Ctx<Self>) {
        act(ctx);
    }

    #[rpc(client, reliable)]
    fn ache(&mut self, ctx: &mut Ctx<Self>) {
        act(ctx);
    }

    fn on_length(&mut self, ctx: &mut Ctx<Self>) {
        act(ctx);
    }
}

fn on_each(sim: &mut Sim, clients: &[ClientId], mut work: impl FnMut(&mut World)) {
    work(sim.server());
    for &client in clients.iter() {
        work(sim.client(client));
    }
}

#[test]
fn nothing_panics_each_object_begins_and_ends_once_and_the_clients_converge() {
    for seed in 0..25 {
        let game = Game::new("storm").actor::<Imp>().subobject::<Limb>().on_start(move |world| {
            let rng = Rng::with_seed(seed + u64::from(world.is_server()));
            world.insert_resource(Storm { rng, energy: 0, playing: HashSet::new() });
        });
        let (mut sim, clients) = joined::<2>(game, bad(), seed);
        for frame in 0..60 {
            on_each(&mut sim, &clients, |world| {
                storm(world).energy = storm(world).rng.u32(..80);
                if world.is_server() && world.refs::<Imp>().len() < 4 {
                    world.spawn(Imp::default());
                }
            });
            if frame == 50 {
                sim.disconnect(clients[0]);
            }
            sim.step();
        }
        on_each(&mut sim, &clients, |world| storm(world).energy = 0);
        sim.settle();
        assert_eq!(sim.disconnect_reason(clients[1]), None);
        sim.assert_converged();
        on_each(&mut sim, &clients, |world| {
            let imps = world.refs::<Imp>().into_iter().map(NetRef::id);
            let present = imps.chain(world.refs::<Limb>().into_iter().map(NetRef::id)).collect();
            assert_eq!(storm(world).playing, present);
        });
    }
}
