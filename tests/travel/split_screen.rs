//! Several players on one machine.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::{bad, on_both_links};

use crate::voyage::*;

/// The names of this machine's players, by their seats.
fn names(world: &World) -> Vec<String> {
    let own =
        world.controllers().into_iter().filter(|&controller| world.is_locally_owned(controller));
    let name = |it| {
        format!(
            "{} {}",
            world.local_index(it).unwrap(),
            world.login_options(it).unwrap().get("name").unwrap_or("host")
        )
    };
    own.map(name).collect()
}

#[test]
fn players_are_added_at_the_join_or_later_and_each_makes_its_own_calls() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect_with_options("name=Al", link);
        sim.client(client).add_local_player("name=Bo").unwrap();
        sim.settle();
        sim.client(client).add_local_player("name=Cy").unwrap();
        sim.settle();
        sim.assert_converged();
        assert_eq!(names(sim.client(client)), ["0 Al", "1 Bo", "2 Cy"]);
        assert_eq!(
            (sim.stats().connections.len(), sim.client(client).iter::<Sailor>().count()),
            (1, 3)
        );

        let bo = sim.client(client).controllers()[1];
        let radio = sim.client(client).subobject::<Radio>(bo).unwrap();
        sim.client(client).rpc(radio).ask("who".into());
        sim.client(client).remove_local_player(bo);
        sim.settle();
        sim.assert_converged();
        assert_eq!(names(sim.client(client)), ["0 Al", "2 Cy"]);

        sim.disconnect(client);
        sim.settle();
        assert_eq!(
            take_log(sim.server()),
            ["seat 1 asked who in Port", "Bo left: Left", "Al left: Left", "Cy left: Left"]
        );
    });
}

#[test]
fn they_come_along_on_every_kind_of_travel() {
    let mut sim = Sim::listen(game(), 1);
    let client = sim.connect_with_options("name=Al", bad());
    sim.client(client).add_local_player("name=Bo").unwrap();
    sim.server().add_local_player("name=Di").unwrap();
    for travel in [Travel::to("/Reef").seamless(), Travel::to("/Cove")] {
        sim.settle();
        sim.server().server_travel(travel).unwrap();
        sim.settle();
        sim.assert_converged();
        assert_eq!(names(sim.client(client)), ["0 Al", "1 Bo"]);
        assert_eq!(names(sim.server()), ["0 host", "1 Di"]);
        assert_eq!(sim.server().iter::<Sailor>().count(), 4);
    }
    sim.client(client).browse("/Port").unwrap();
    sim.settle();
    assert_eq!(names(sim.client(client)), ["0 host", "1 Bo"]);
}

#[test]
fn each_has_a_viewer_and_groups_that_leave_with_it() {
    #[derive(Replicate, Default)]
    struct Buoy {
        #[replicated(location)]
        at: Vec3,
        #[replicated(cond = NetGroup)]
        secret: u32,
    }
    impl Actor for Buoy {}
    let mut sim = Sim::dedicated(game().actor::<Buoy>().relevancy_grace(ms(0)), 1);
    let client = sim.connect(Link::perfect());
    sim.client(client).add_local_player("").unwrap();
    sim.settle();
    let guest = sim.client(client).controllers()[1];
    let world = sim.server();
    let near = world.spawn(Buoy { at: Vec3::ZERO, secret: 1 });
    let far = world.spawn(Buoy { at: Vec3::X * 1e6, secret: 0 });
    world.set_view_target(guest, far);
    world.join_group(guest, Group::new(1));
    world.join_group(near, Group::new(1));
    sim.settle();
    assert!(sim.client(client).contains(far));

    sim.client(client).remove_local_player(guest);
    sim.settle();
    sim.server().get_mut(near).unwrap().secret = 2;
    sim.settle();
    assert!(!sim.client(client).contains(far));
    assert_eq!(sim.client(client).get(near).unwrap().secret, 1);
}

#[test]
fn both_sides_hold_to_their_limits_and_the_others_play_on() {
    let mut sim = Sim::dedicated(game().limits(Limits::new().local_players(2)), 1);
    assert_eq!(sim.server().add_local_player(""), Err(TravelError::Dedicated));
    let client = sim.connect_with(game().limits(Limits::new().local_players(3)), bad());
    sim.client(client).add_local_player("name=Bo").unwrap();
    sim.client(client).add_local_player("name=Cy").unwrap();
    assert_eq!(sim.client(client).add_local_player("name=Di"), Err(TravelError::TooManyPlayers(3)));
    sim.settle();
    let refusal = DisconnectReason::OverLimit(Limit::LocalPlayers);
    assert_eq!(sim.client(client).travel_error(), Some(&TravelError::PlayerRefused(refusal)));
    assert_eq!(names(sim.client(client)), ["0 host", "1 Bo"]);
}

#[test]
fn destroying_a_guests_controller_throws_out_that_guest_alone() {
    let mut sim = Sim::listen(game(), 1);
    let client = sim.connect_with_options("name=Al", bad());
    sim.client(client).add_local_player("name=Bo").unwrap();
    sim.server().add_local_player("name=Di").unwrap();
    sim.settle();
    let world = sim.server();
    for guest in world.controllers() {
        if world.local_index(guest) == Some(1) {
            world.destroy(guest);
        }
    }
    sim.settle();
    sim.assert_converged();
    assert_eq!(
        (names(sim.client(client)), names(sim.server())),
        (vec!["0 Al".into()], vec!["0 host".into()])
    );
}

#[test]
fn a_guest_s_key_and_token_reach_no_hook() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    let options = format!("name=Bo?token={}?key={}", "ab".repeat(16), "cd".repeat(32));
    sim.client(client).add_local_player(&options).unwrap();
    sim.settle();
    let guest = sim.client(client).controllers()[1];
    let seen = sim.server().login_options(guest).unwrap();
    assert_eq!(["name", "token", "key"].map(|name| seen.get(name)), [Some("Bo"), None, None]);
}
