//! Calls between a server and a client of an older build.

use netcore::prelude::*;
use netcore::sim::Link;
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::new::{Aura, Dragon, Hero, Item, Quest, Sword};
use crate::{Mixed, old, take_heard};

#[test]
fn an_old_client_gets_the_calls_that_it_knows_in_order_and_after_their_state() {
    on_both_links(|link, seed| {
        let mut game = Mixed::start(link, seed);
        let hero = game.spawn_hero(Hero::default());
        take_heard(game.sim.client(game.old));
        let server = game.sim.server();
        let dragon = server.spawn(Dragon::default());
        let aura = server.subobject::<Aura>(hero).unwrap();
        let hidden_sword = server.subobject::<Sword>(aura).unwrap();
        server.get_mut(hero).unwrap().health = 5;
        server.rpc(hero).cheer(true, 1);
        server.rpc(hero).dance();
        server.rpc(dragon).roar();
        server.rpc(hidden_sword).ring();
        server.rpc(hero).found(Item::of(7, 3));
        server.rpc(hero).cheer(false, 2);
        game.settle();
        let heard = take_heard(game.sim.client(game.old));
        assert_eq!(heard, ["cheer 1", "found 3 of 7 at health 5", "cheer 2"]);
        let heard = take_heard(game.sim.client(game.new));
        assert_eq!(heard, ["cheer 1", "dance", "roar", "ring", "cheer 2"]);
    });
}

#[test]
fn the_server_fills_in_new_arguments_and_drops_a_removed_call() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let mut game = Mixed::start(link, seed);
        let hero = game.spawn_hero(Hero::default()).id().cast::<old::Hero>();
        let client = game.sim.client(game.old);
        client.rpc(hero).give(old::Item { kind: 4, count: 9 }, 1);
        client.rpc(hero).pray("please".into());
        client.rpc(hero).pray("again".into());
        client.rpc(hero).give(old::Item { kind: 5, count: 1 }, 2);
        game.settle();
        assert_eq!(
            take_heard(game.sim.server()),
            ["give 9 of 4 \"\" to 1, [0, 0, 0, 1]", "give 1 of 5 \"\" to 2, [0, 0, 0, 1]"]
        );
        logs.assert_once(&["Hero::pray", "1.0"]);
    });
}

#[test]
fn unreliable_calls_are_converted_both_ways() {
    let mut game = Mixed::start(Link::perfect(), 0);
    let hero = game.spawn_hero(Hero::default());
    take_heard(game.sim.client(game.old));
    game.sim.server().rpc(hero).wave(Item::of(6, 1));
    let fetch = |kind, then| old::Quest::Fetch { item: old::Item { kind, count: 1 }, then };
    let quest = fetch(1, vec![old::Quest::Idle, fetch(2, Vec::new())]);
    game.sim.client(game.old).rpc(hero.id().cast::<old::Hero>()).plan(quest.clone());
    game.settle();

    assert_eq!(take_heard(game.sim.client(game.old)), ["wave 6"]);
    let item = |kind| Item { kind, count: 1, engraving: String::new() };
    let fetch = |kind, then| Quest::Fetch { then, otherwise: None, item: item(kind) };
    let expected = fetch(1, vec![Quest::Idle, fetch(2, Vec::new())]);
    assert_eq!(game.sim.server_ref().get(hero).unwrap().quest, expected);
    assert_eq!(game.old_copy(hero).quest, quest);
}

#[test]
fn a_call_to_an_owner_that_lacks_it_is_dropped_with_a_warning() {
    let logs = Logs::capture();
    let mut game = Mixed::start(Link::perfect(), 0);
    let hero = game.spawn_hero(Hero::default());
    let owner = game.sim.controller(game.old);
    let dragon = game.sim.server().spawn_with(Dragon::default(), Spawn::new().owner(owner));
    game.sim.server().rpc(hero).whisper();
    game.sim.server().rpc(dragon).purr();
    game.settle();
    logs.assert_once(&["Hero::whisper", "older_build_of"]);
    logs.assert_once(&["Dragon::purr", "older_build_of"]);
}

#[test]
fn an_old_clients_call_is_validated() {
    let mut game = Mixed::start(Link::perfect(), 0);
    let hero = game.spawn_hero(Hero::default()).id().cast::<old::Hero>();
    game.sim.client(game.old).rpc(hero).give(old::Item::default(), 0);
    game.sim.settle();
    let reason = DisconnectReason::ValidationFailed("Hero::give".into());
    assert_eq!(game.sim.disconnect_reason(game.old), Some(reason));
    assert_eq!(game.sim.disconnect_reason(game.new), None);
}

#[test]
fn arguments_that_grow_past_the_limit_close_only_their_connection() {
    macro_rules! build {
        ($name:ident, $($member:tt)*) => {
            mod $name {
                use netcore::prelude::*;

                #[derive(NetValue, Default, Clone)]
                pub(super) struct Cell { is_set: bool, $($member)* }

                #[derive(Replicate, Default)]
                pub(super) struct Board {}

                impl Actor for Board {}

                #[rpcs]
                impl Board {
                    #[rpc(server, reliable, any_client)]
                    pub(super) fn fill(&mut self, _cells: Vec<Cell>) {}
                }

                pub(super) fn game() -> Game {
                    Game::new("board").actor::<Board>().limits(Limits::new().value_bytes(4096))
                }
            }
        };
    }
    build!(narrow,);
    build!(wide, weights: [f64; 16]);

    let mut game = Mixed::of(narrow::game(), wide::game(), Link::perfect(), 0);
    let board = game.sim.server().spawn(wide::Board {}).id().cast::<narrow::Board>();
    game.settle();
    game.sim.client(game.old).rpc(board).fill(vec![narrow::Cell::default(); 30]);
    game.settle();
    game.sim.client(game.old).rpc(board).fill(vec![narrow::Cell::default(); 30_000]);
    game.sim.settle();
    assert_eq!(game.sim.disconnect_reason(game.old), Some(Limit::ValueBytes.into()));
    assert_eq!(game.sim.disconnect_reason(game.new), None);
}
