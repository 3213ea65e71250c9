//! The lobby, scores, travel and rejoining.

use super::*;
use crate::{Bot, FULL_HEALTH, Scene, Stage};

fn place(sim: &Sim, client: ClientId) -> (&str, Stage) {
    (sim.client_ref(client).map_name().unwrap(), standings(sim, client).stage)
}

fn scores(sim: &Sim, client: ClientId) -> Vec<String> {
    let rows = standings(sim, client).rows;
    rows.iter().map(|row| format!("{} {}:{}", row.who.name, row.kills, row.deaths)).collect()
}

fn wait_out_stage(sim: &mut Sim, client: ClientId) {
    let seconds = standings(sim, client).seconds_left.unwrap();
    wait(sim, u64::from(seconds) + 1);
}

#[test]
fn the_lobby_waits_until_all_are_ready_and_then_travels_seamlessly() {
    let mut sim = Sim::dedicated(game(), 1);
    let [ada, bob] = ["name=Ada", "name=Bob"].map(|name| sim.connect_with_options(name, link()));
    wait(&mut sim, 3);
    pilot::set_ready(sim.client(ada), true);
    wait(&mut sim, 6);
    assert_eq!(standings(&sim, bob).headline, "1 of 2 are ready");

    pilot::set_ready(sim.client(bob), true);
    wait(&mut sim, 1);
    assert!(standings(&sim, ada).seconds_left.is_some());
    pilot::set_ready(sim.client(bob), false);
    wait(&mut sim, 6);
    assert_eq!(place(&sim, ada), ("Lobby", Stage::Lobby));

    let connection = sim.connection(ada);
    pilot::set_ready(sim.client(bob), true);
    wait(&mut sim, 5);
    assert_eq!(place(&sim, ada), ("Yard", Stage::Warmup));
    wait(&mut sim, 3);
    assert_eq!(place(&sim, bob), ("Yard", Stage::Fight));
    assert_eq!(sim.connection(ada), connection);
}

#[test]
fn a_kill_wins_the_match_and_the_next_map_starts_from_zero() {
    let (mut sim, [ada, bob]) = yard(DUEL);
    hold(&mut sim, ada, FIRE_EAST, 75);
    assert_eq!(fighter(&sim, bob).health, 0);
    assert_eq!(scores(&sim, bob), ["Ada 1:0", "Bob 0:1"]);
    assert!(standings(&sim, bob).feed[0].2.is_me);
    wait(&mut sim, 3);
    assert_eq!(fighter(&sim, bob).health, FULL_HEALTH);

    wait_out_stage(&mut sim, bob);
    assert!(standings(&sim, bob).headline.starts_with("Ada wins! Next is Foundry"));
    wait_out_stage(&mut sim, bob);
    wait(&mut sim, 4);
    assert_eq!(place(&sim, bob), ("Foundry", Stage::Fight));
    assert!(scores(&sim, bob).iter().all(|score| score.ends_with(" 0:0")));
    assert!(standings(&sim, bob).seconds_left <= Some(30));
}

#[test]
fn a_new_process_with_the_token_gets_the_score_back() {
    let (mut sim, [ada, bob]) = yard(DUEL);
    hold(&mut sim, ada, FIRE_EAST, 75);
    let token = sim.client(ada).reconnect_token().unwrap();
    sim.disconnect(ada);
    wait(&mut sim, 2);
    assert_eq!(scores(&sim, bob), ["Bob 0:1"]);

    let ada = sim.connect_with_options(&format!("name=Ada?token={token}"), link());
    wait(&mut sim, 3);
    assert_eq!(scores(&sim, ada), ["Ada 1:0", "Bob 0:1"]);
    assert_eq!(Scene::of(sim.client(ada)).unwrap().me().unwrap().health, FULL_HEALTH);
}

#[test]
fn a_server_that_all_have_left_goes_back_to_the_lobby() {
    let (mut sim, [ada]) = yard([DUEL[0]]);
    sim.disconnect(ada);
    wait(&mut sim, 40);
    assert_eq!(sim.server().map_name(), Some("Lobby"));
}

#[test]
fn a_name_is_short_and_cannot_command_a_terminal() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect_with_options("name=%1B[2JAda%0Aand-so-on-and-on", link());
    wait(&mut sim, 3);
    let name = &standings(&sim, client).rows[0].who.name;
    assert!(name.contains("Ada") && name.len() == 12 && !name.contains(char::is_control), "{name}");
}

#[test]
fn bots_find_weapons_and_each_other_on_every_map() {
    let mut sim = Sim::dedicated(game(), 2);
    sim.server().server_travel("/Lobby?seconds=25?countdown=1").unwrap();
    let mut bots =
        [1, 2, 3, 4].map(|seed| (sim.connect_with_options("bot", link()), Bot::new(seed)));
    for map in ["Yard", "Foundry"] {
        let mut was_armed = false;
        let is_over = |it: &World| it.map_name() == Some(map) && Stage::of(it) == Some(Stage::Over);
        while !is_over(sim.server()) {
            assert!(sim.now() < Duration::from_secs(90), "{map} did not end");
            for (client, bot) in bots.iter_mut() {
                bot.play(sim.client(*client));
            }
            sim.step();
            was_armed |= Stage::of(sim.server()) == Some(Stage::Fight)
                && sim.server().iter::<Fighter>().any(|(_, it)| !it.inventory.is_empty());
        }
        let rows = standings(&sim, bots[0].0).rows;
        assert!(was_armed && rows.iter().all(|row| row.is_bot), "{map}");
        assert!(rows.iter().map(|row| row.kills).sum::<i32>() >= 2, "{map}");
    }
}
