use netcore::prelude::*;

#[rpcs]
trait Holder<T> {
    const SLOTS: usize;

    #[rpc(server)]
    fn put(&mut self, _item: T) {}
}

#[rpcs]
trait Follower {
    #[rpc(server)]
    fn follow(&mut self, _leader: NetRef<Self>) {}
}

#[rpcs]
trait Breakable {}

trait Plain {}

#[derive(Replicate, Default)]
struct Wall;

impl Actor for Wall {}

fn list(game: Game) -> Game {
    game.actor::<Wall>().implements::<Wall, dyn Breakable>()
}

fn find(world: &World) {
    world.implementors::<dyn Plain>();
}

fn main() {}
