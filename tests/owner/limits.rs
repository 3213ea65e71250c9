//! An owner's values have the limits of an RPC's arguments.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::camp::{Camp, Camper, FRAME, game, ms, slow, spawn_for};

#[derive(Replicate, Default)]
struct Sign {
    #[replicated(authority = Owner, max_len = 8)]
    text: String,
    #[replicated(authority = Owner, range = 0..=10)]
    size: u8,
    #[replicated(authority = Owner, non_finite)]
    reach: f32,
    #[replicated(authority = Owner, precision = 0.1)]
    tilt: f32,
}

impl Actor for Sign {}

#[test]
fn a_fields_options_hold_for_its_owner() {
    let logs = Logs::capture();
    let Camp { mut sim, owner, .. } = Camp::on(Sim::dedicated(game().actor::<Sign>(), 1), slow());
    let sign = spawn_for(&mut sim, owner, Sign { text: "short".into(), ..Sign::default() });
    sim.settle();
    *sim.client(owner).get_mut(sign).unwrap() =
        Sign { text: "far too long".into(), size: 99, reach: f32::INFINITY, tilt: 0.0 };
    // Steps below the precision add up, as the owner's own value is never rounded.
    for _ in 0..100 {
        sim.client(owner).get_mut(sign).unwrap().tilt += 0.01;
        sim.step();
    }
    sim.settle();
    let Sign { text, size, reach, tilt } = sim.server_ref().get(sign).unwrap();
    assert_eq!((&**text, *size, *reach, *tilt), ("short", 10, f32::INFINITY, 1.0));
    logs.assert_once(&["Sign::text", "not sent", "max_len"]);
    logs.assert_once(&["Sign::size", "clamped"]);
    assert_eq!(sim.disconnect_reason(owner), None);
}

#[test]
fn nan_stays_on_the_owner_even_if_the_server_wrote_it() {
    let logs = Logs::capture();
    let mut camp = Camp::new(slow(), 1);
    camp.write(|it| it.at.x = f32::NAN);
    camp.sim.settle();
    assert_eq!(camp.read(|it| it.at.is_nan()), [true, false, false]);
    logs.assert_once(&["Camper::at", "NaN"]);

    camp.overwrite(|it| it.at.teleport(Vec2::NAN));
    camp.sim.settle();
    camp.write(|it| it.at.teleport(Vec2::ONE));
    camp.settle();
    assert_eq!(camp.read(|it| *it.at), [Vec2::ONE; 3]);
}

#[test]
fn a_large_value_arrives_unless_it_is_over_the_limit() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let game = game().limits(Limits::new().value_bytes(32 << 10));
        let mut camp = Camp::on(Sim::dedicated(game, seed), link);
        for len in [20_000, 32 << 10] {
            camp.write(|it| it.note = "x".repeat(len));
            camp.sim.settle();
            assert_eq!(camp.read(|it| it.note.len()), [len, 20_000, 20_000]);
        }
        logs.assert_once(&["Camper::note", "value_bytes"]);
    });
}

#[test]
fn values_that_outrun_the_link_are_skipped_and_do_not_pile_up() {
    let game = game().limits(Limits::new().reliable_queue_bytes(64 << 10));
    let mut camp = Camp::on(Sim::dedicated(game, 1), slow());
    for frame in 0..300 {
        camp.write(|it| it.note = format!("{frame:020000}"));
        camp.sim.step();
    }
    camp.settle();
    assert_eq!(camp.read(|it| it.note.ends_with("299")), [true; 3]);
    assert_eq!(camp.sim.disconnect_reason(camp.owner), None);
}

#[test]
fn no_field_starves_when_the_budget_is_too_small_for_all() {
    let mut sim = Sim::dedicated(game().bandwidth(Some(20_000)), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    let campers: Vec<_> =
        (0..300).map(|_| spawn_for(&mut sim, client, Camper::default())).collect();
    sim.settle();
    for mut camper in sim.client(client).iter_mut::<Camper>().map(|(_, camper)| camper) {
        camper.velocity = Vec2::X;
    }
    sim.run_for(ms(4000));
    assert!(campers.iter().all(|&it| sim.server_ref().get(it).unwrap().at.x > 1.0));
}

#[test]
fn a_fast_client_sends_no_more_than_one_at_sixty_frames() {
    let [usual, fast] = [60, 1000].map(|hz| {
        let mut camp = Camp::new(slow(), 1);
        camp.sim.set_client_rate(camp.owner, hz);
        camp.write(|it| it.velocity = Vec2::X);
        let before = camp.sim.bytes_from(camp.owner);
        camp.sim.run_for(FRAME * 120);
        camp.sim.bytes_from(camp.owner) - before
    });
    assert!(fast < usual * 3 / 2, "{fast} against {usual}");
}
