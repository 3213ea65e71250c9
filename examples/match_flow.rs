//! A match from start to end: a wait for players, a bot, a spectator, a reconnect and a winner.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

type Player = NetRef<PlayerController>;

#[derive(Replicate, Default)]
struct Miner {
    #[replicated(location)]
    at: Vec3,
}

impl Actor for Miner {}

#[rpcs]
impl Miner {
    #[rpc(server, reliable, rate = 5)]
    fn dig(&mut self, ctx: &mut Ctx<Self>) {
        let miner = ctx.this();
        ctx.tell_mode(move |rush: &mut GoldRush, world| rush.dig(world, miner));
    }
}

struct GoldRush {
    nuggets_left: u32,
}

impl GoldRush {
    fn dig(&mut self, world: &mut World, miner: NetRef<Miner>) {
        if self.nuggets_left > 0 {
            self.nuggets_left -= 1;
            world.add_score(miner, 1);
        }
    }
}

impl GameMode for GoldRush {
    fn start(&mut self, world: &mut World, _: &mut Handover) {
        world.add_bot("Lazy Bot");
    }

    fn login(&mut self, world: &mut World, player: Player, login: &mut Login) {
        let verb = if login.is_returning() { "is back" } else { "joins" };
        println!("server: {} {verb}", name(world, player));
    }

    fn logout(&mut self, world: &mut World, player: Player, reason: &DisconnectReason) {
        println!("server: {} is gone: {reason}", name(world, player));
    }

    fn ready_to_start(&self, world: &World) -> bool {
        world.headcount().players >= 2
    }

    fn spawn_pawn(&mut self, world: &mut World, _: Player, start: &PlayerStart) -> Option<NetId> {
        Some(world.spawn(Miner { at: start.location }).id())
    }

    fn ready_to_end(&self, _: &World) -> bool {
        self.nuggets_left == 0
    }
}

/// Speaks for spectators only, so that each line is printed once.
struct Commentary;

impl Hud for Commentary {
    fn match_state_changed(
        &mut self,
        world: &mut World,
        player: Player,
        _: MatchState,
        new: MatchState,
    ) {
        if world.is_spectator(player) {
            println!("  spectator: the match is {new:?}");
        }
    }
}

fn name(world: &World, player: Player) -> &str {
    let state = world.player_state(player).and_then(|state| world.get(state));
    state.map_or("someone", PlayerState::name)
}

fn dig(world: &mut World, times: u32) {
    let miner = world.local_pawn::<Miner>().expect("the match is in progress");
    for _ in 0..times {
        world.rpc(miner).dig();
    }
}

fn main() {
    let game = Game::new("gold rush")
        .actor::<Miner>()
        .mode(|| GoldRush { nuggets_left: 5 })
        .game_session(GameSession::new().with_max_players(2).with_max_spectators(1))
        .hud(|| Commentary)
        .level("mine", |level| {
            level.place(PlayerStart::at(Vec3::X));
            level.place(PlayerStart::at(Vec3::NEG_X));
        });
    let mut sim = Sim::dedicated(game, 1);
    let link = Link::perfect().latency(Duration::from_millis(50)).loss(0.2);
    let [eye, ann, bob, late] =
        ["name=Eve?spectate", "name=Ann", "name=Bob", "name=Cy"].map(|options| {
            let client = sim.connect_with_options(options, link);
            sim.settle();
            client
        });
    println!("  Cy is told: {}", sim.disconnect_reason(late).expect("there are two places"));

    dig(sim.client(ann), 2);
    dig(sim.client(bob), 2);
    sim.settle();
    sim.disconnect(ann);
    sim.settle();
    sim.client(ann).reconnect().expect("she has had a server");
    sim.settle();
    dig(sim.client(ann), 1);
    sim.settle();

    for (_, state) in sim.client(eye).player_states().filter(|(_, state)| !state.is_spectator()) {
        println!("  {:<8} {} nuggets, ping {:?}", state.name(), state.score, state.ping());
    }
}
