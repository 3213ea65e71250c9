//! Reaching the mode from game code.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;

use crate::cast::*;

#[derive(Default)]
struct Tally {
    shouts: u32,
    ticks: u32,
    loudest: u8,
    deaths: u32,
}

impl GameMode for Tally {
    fn spawn_pawn(&mut self, world: &mut World, _: Player, _: &PlayerStart) -> Option<NetId> {
        Some(world.spawn(Crier::default()).id())
    }

    fn match_state_changed(&mut self, world: &mut World, _: MatchState, new: MatchState) {
        if new == MatchState::WaitingPostMatch {
            for crier in world.refs::<Crier>() {
                world.destroy(crier);
            }
        }
    }
}

#[derive(Replicate, Default)]
struct Crier {
    volume: u8,
}

impl Actor for Crier {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        if let Some(tally) = ctx.mode_mut::<Tally>() {
            tally.ticks += 1;
        }
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, _: EndPlay) {
        ctx.tell_mode(|tally: &mut Tally, _| tally.deaths += 1);
    }
}

#[rpcs]
impl Crier {
    #[rpc(server, reliable)]
    fn shout(&mut self, ctx: &mut Ctx<Self>, volume: u8) {
        self.volume = volume;
        let this = ctx.this();
        ctx.with_mode(|tally: &mut Tally, world| {
            tally.shouts += 1;
            world.add_score(this, 1);
        });
        ctx.tell_mode(move |tally: &mut Tally, world| {
            tally.loudest = world.get(this).unwrap().volume
        });
    }

    #[rpc(server, reliable)]
    fn give_up(&mut self, ctx: &mut Ctx<Self>) {
        ctx.restart_player(ctx.caller().unwrap());
    }

    #[rpc(server, reliable)]
    fn call_it_a_day(&mut self, ctx: &mut Ctx<Self>) {
        ctx.end_match();
    }
}

fn criers() -> Game {
    Game::new("criers").actor::<Crier>().mode(Tally::default)
}

#[test]
fn rpc_bodies_and_ticks_reach_the_mode_and_it_reaches_them() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(criers(), seed);
        let ann = join(&mut sim, "", link);
        let first = sim.client(ann).local_pawn::<Crier>().unwrap();
        sim.client(ann).rpc(first).shout(9);
        sim.settle();
        sim.client(ann).rpc(first).give_up();
        sim.settle();
        let second = sim.client(ann).local_pawn::<Crier>().unwrap();
        assert_eq!(sim.server().refs::<Crier>(), [second]);

        // The hook sees the actor whose call brought it on, and hears of what it did itself.
        sim.client(ann).rpc(second).call_it_a_day();
        sim.settle();
        let tally = sim.server_ref().mode::<Tally>().unwrap();
        assert_eq!((tally.shouts, tally.loudest, tally.deaths), (1, 9, 2));
        assert!(tally.ticks > 0);
        assert_eq!(state_of(&sim, ann).score, 1);
    });
}

#[test]
fn a_mode_of_another_type_is_not_found() {
    let mut sim = Sim::dedicated(criers(), 1);
    assert!(sim.server().mode::<Skirmish>().is_none());
    assert_eq!(sim.server().with_mode(|_: &mut Skirmish, _| 1), None);
    assert_eq!(sim.server().with_mode(|_: &mut Tally, _| 1), Some(1));
}

#[test]
fn orders_that_never_end_do_not_hang_the_frame() {
    fn again(tally: &mut Tally, world: &mut World) {
        tally.shouts += 1;
        world.tell_mode(again);
    }
    let mut sim = Sim::dedicated(criers(), 1);
    sim.server().tell_mode(again);
    sim.step();
    assert!((1..1_000).contains(&sim.server().mode::<Tally>().unwrap().shouts));
}

#[test]
#[should_panic(expected = "two modes are named \"CTF\"")]
fn two_modes_cannot_share_a_name() {
    _ = game().named_mode("ctf", || Plain).named_mode("CTF", || Plain);
}
