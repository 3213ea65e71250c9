//! A game that is played alone, and then opened to friends.

use std::time::{Duration, Instant};

use netcore::prelude::*;

const FRAME: Duration = Duration::from_millis(5);

#[derive(Replicate, Default)]
struct Camp {
    #[replicated]
    logs: u8,
}

impl Actor for Camp {}

#[test]
fn a_friend_finds_what_the_host_carried_when_it_began_to_listen() {
    let game = Game::new("camps")
        .actor::<Camp>()
        .map("Forest", Map::new())
        .carry(|world, actors| actors.extend(world.refs::<Camp>().into_iter().map(NetRef::id)));
    let mut host = GameInstance::standalone(game.clone());
    let camp = host.world().spawn(Camp { logs: 7 });
    host.server_travel(Travel::to("/Forest?listen=127.0.0.1:0").seamless()).unwrap();
    for _ in 0..10 {
        host.tick(FRAME);
    }
    assert_eq!(host.world().net_mode(), NetMode::ListenServer);

    let mut friend = GameInstance::connect(game, &host.join_url().unwrap()).unwrap();
    let deadline = Instant::now() + Duration::from_secs(20);
    while friend.world().get(camp).is_none_or(|camp| camp.logs != 7) {
        assert!(Instant::now() < deadline, "the camp never arrived");
        host.tick(FRAME);
        friend.tick(FRAME);
        std::thread::sleep(FRAME);
    }
}
