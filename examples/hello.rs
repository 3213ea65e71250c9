//! One replicated field and one RPC, between a server and a client on loopback UDP.

use std::time::Duration;

use netcore::prelude::*;

#[derive(Replicate, Default)]
struct Counter {
    #[replicated]
    total: u32,
}

impl Actor for Counter {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        if !ctx.is_server() {
            println!("client: the counter arrived at {}, asking to add 2", self.total);
            ctx.rpc().add(2);
        }
    }
}

#[rpcs]
impl Counter {
    #[rpc(server, reliable)]
    fn add(&mut self, amount: u32) {
        self.total = self.total.saturating_add(amount);
        println!("server: added {amount}");
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // With `RUST_LOG=netcore=trace`, it shows each step of the join, the call and the update.
    tracing_subscriber::fmt::init();

    let game = Game::new("hello").actor::<Counter>().on_join(|world, player| {
        // Only an actor's owner may call its server RPCs.
        world.spawn_with(Counter { total: 40 }, Spawn::new().owner(player));
    });
    let mut server = GameInstance::dedicated(game.clone(), "127.0.0.1:0")?;
    let url = server.join_url().expect("a server has a join URL");
    println!("server: listening at {url}");
    let mut client = GameInstance::connect(game, &url)?;

    let frame = Duration::from_millis(10);
    loop {
        server.tick(frame);
        client.tick(frame);
        if let Some((_, counter)) = client.world().iter::<Counter>().find(|(_, c)| c.total != 40) {
            println!("client: the counter is now {}", counter.total);
            return Ok(());
        }
        if let Some(reason) = client.disconnect_reason() {
            return Err(reason.into());
        }
        std::thread::sleep(frame);
    }
}
