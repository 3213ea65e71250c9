//! Two kinds of hero that share the RPCs of the crate `abilities`.

use abilities::Mortal;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Archer {
    #[replicated]
    health: u8,
}

impl Actor for Archer {}

impl Mortal for Archer {
    fn health(&mut self) -> &mut u8 {
        &mut self.health
    }
}

#[derive(Replicate, Default)]
struct Knight {
    #[replicated]
    health: u8,
}

impl Actor for Knight {}

impl Mortal for Knight {
    fn health(&mut self) -> &mut u8 {
        &mut self.health
    }

    fn hit_implementation(&mut self, ctx: &mut Ctx<Self>, damage: u8) -> u8 {
        self.health = self.health.saturating_sub(damage / 2);
        ctx.rpc_as::<dyn Mortal>().flinch();
        self.health
    }
}

fn main() {
    let game = Game::new("heroes")
        .actor::<Archer>()
        .implements::<Archer, dyn Mortal>()
        .actor::<Knight>()
        .implements::<Knight, dyn Mortal>();
    let mut sim = Sim::dedicated(game, 1);
    let player = sim.connect(Link::perfect().loss(0.1));
    sim.server().spawn(Archer { health: 100 });
    sim.server().spawn(Knight { health: 100 });
    sim.settle();

    let world = sim.client(player);
    let targets: Vec<NetRef<dyn Mortal>> = world.implementors();
    let mut blows: Vec<Response<u8>> = targets.iter().map(|&it| world.rpc(it).hit(40)).collect();
    sim.settle();

    let left: Vec<_> = blows.iter_mut().map(Response::try_take).collect();
    assert_eq!(left, [Some(Ok(60)), Some(Ok(80))]);
}

#[test]
fn it_runs() {
    main();
}
