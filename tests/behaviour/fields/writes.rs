//! No write is missed, whichever callback makes it.

use std::time::Duration;

use netcore::prelude::*;
use netcore_test_support::links::on_both_links;

use crate::probe::joined;

/// The one callback that writes. So a write that was missed is not saved by a later one.
struct Writer(&'static str);

fn writes(world: &mut World, callback: &str) -> bool {
    let is_named = world.resource::<Writer>().is_some_and(|writer| writer.0 == callback);
    is_named && world.remove_resource::<Writer>().is_some()
}

/// Has no `tick`, which would mark it in every frame.
#[derive(Replicate, Default)]
struct Slate {
    #[replicated]
    mark: u32,
    #[replicated(notify = on_rep_bell, notify_server)]
    bell: u32,
}

impl Actor for Slate {
    fn owner_changed(&mut self, ctx: &mut Ctx<Self>, _: Option<NetId>) {
        self.write(ctx, "owner_changed");
    }

    fn possessed(&mut self, ctx: &mut Ctx<Self>, _: NetId) {
        self.write(ctx, "possessed");
    }
}

#[rpcs]
impl Slate {
    #[rpc(server, reliable, any_client)]
    fn scribble(&mut self, ctx: &mut Ctx<Self>) {
        self.write(ctx, "rpc");
    }

    fn on_rep_bell(&mut self, ctx: &mut Ctx<Self>) {
        self.write(ctx, "notify");
    }

    fn write(&mut self, world: &mut World, callback: &str) {
        self.mark += u32::from(writes(world, callback));
    }
}

/// Has no callback that would mark it.
#[derive(Replicate, Default)]
struct Wall {
    #[replicated]
    mark: u32,
}

impl Actor for Wall {}

/// Writes to the wall that it is part of.
#[derive(Replicate, Default)]
struct Chalk {
    #[replicated(notify = on_rep_length, notify_server)]
    length: u32,
}

impl Chalk {
    fn on_rep_length(&mut self, ctx: &mut Ctx<Self>) {
        Self::write(ctx, "notify");
    }

    fn write(ctx: &mut Ctx<Self>, callback: &str) {
        if writes(ctx, callback) {
            let wall = ctx.parent(ctx.this()).unwrap().cast::<Wall>();
            ctx.get_mut(wall).unwrap().mark += 1;
        }
    }
}

impl Subobject for Chalk {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        Self::write(ctx, "begin_play");
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        Self::write(ctx, "tick");
    }

    fn pre_replication(&mut self, ctx: &mut Ctx<Self>) {
        Self::write(ctx, "pre_replication");
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, _: EndPlay) {
        Self::write(ctx, "end_play");
    }
}

fn game() -> Game {
    Game::new("writes").actor::<Slate>().actor::<Wall>().subobject::<Chalk>()
}

#[test]
fn a_write_to_self_arrives_from_a_callback_that_runs_only_once() {
    on_both_links(|link, seed| {
        for callback in ["owner_changed", "possessed", "rpc", "notify"] {
            let (mut sim, [client]) = joined(game(), link, seed);
            let slate = sim.server().spawn(Slate::default());
            let controller = sim.controller(client);
            sim.settle();
            sim.server().insert_resource(Writer(callback));
            match callback {
                "owner_changed" | "possessed" => sim.server().possess(controller, slate),
                "rpc" => _ = sim.client(client).rpc(slate).scribble(),
                _ => sim.server().get_mut(slate).unwrap().set_bell(1),
            }
            sim.step();
            sim.settle();
            assert_eq!(sim.client(client).get(slate).unwrap().mark, 1, "in {callback}");
        }
    });
}

#[test]
fn a_subobjects_write_to_its_parent_arrives_from_every_callback() {
    on_both_links(|link, seed| {
        for callback in ["begin_play", "tick", "pre_replication", "notify", "end_play"] {
            let (mut sim, [client]) = joined(game(), link, seed);
            let wall = sim.server().spawn(Wall::default());
            let chalk = sim.server().add_subobject(wall, Chalk::default());
            sim.settle();
            sim.server().insert_resource(Writer(callback));
            match callback {
                "begin_play" => _ = sim.server().add_subobject(wall, Chalk::default()),
                "notify" => sim.server().get_mut(chalk).unwrap().set_length(1),
                "end_play" => sim.server().destroy(chalk),
                _ => {}
            }
            sim.step();
            sim.settle();
            assert_eq!(sim.client(client).get(wall).unwrap().mark, 1, "in {callback}");
        }
    });
}
