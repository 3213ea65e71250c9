//! A page of an earlier build predicts its pawn, and gets the reply of a trait's RPC.

use netcore::prelude::*;
use netcore_test_page::yard::{Mower, game};
use serde_json::json;

use crate::joining::open_page;
use crate::running::Running;

/// Only the server's build has it. Its name sorts first, so the builds number their types differently.
#[derive(Replicate, Default)]
struct Bench {}

impl Actor for Bench {}

#[test]
fn a_page_of_an_earlier_build_predicts_rolls_back_and_gets_replies() {
    let page = open_page();
    let patched = game().actor::<Bench>().accepts(game().export_schema()).allow_browsers();
    let server = Running::new(GameInstance::dedicated(patched, "127.0.0.1:0").unwrap());
    server.with(|server| server.world().spawn(Bench {}));
    page.eval(&format!("game.join_yard({})", json!(server.url())));
    page.wait_for("game.drive(true) && game.distance() > 30");

    // While the server's lock is held it runs no frame, so only the prediction can move the mower.
    server.with(|server| {
        let world = server.world();
        let mower = world.single::<Mower>().unwrap();
        let before = page.eval("game.distance()");
        page.wait_for(&format!("game.distance() > {before}"));
        *world.get_mut(mower).unwrap().distance = -1000.0;
    });
    page.wait_for("game.distance() < 0 && game.rollbacks() > 0");

    page.eval("game.drive(false)");
    assert_eq!(page.eval("game.ask_to_count(200000)"), json!(true));
    assert_eq!(page.wait_for("game.counted()"), json!("Ok(Ok(200000))"));
    server.wait_until(|server| {
        let (_, mower) = server.world().iter::<Mower>().next().unwrap();
        page.eval("game.distance()").as_f64() == Some(f64::from(*mower.distance))
    });
    assert_eq!(page.errors(), [""; 0]);
}
