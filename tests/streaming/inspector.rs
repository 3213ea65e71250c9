//! What the inspector shows of unloaded levels and moved subobjects.

use netcore::sim::Link;
use netcore_tests::village::{get, id, inspector, while_running};

use crate::cast::{Stage, item};

#[test]
fn it_follows_a_move_and_an_unloading_at_either_end() {
    let mut stage = Stage::in_cellar(Link::perfect(), 0);
    let inspector = inspector();
    let address = inspector.local_addr();
    stage.sim.set_inspector(inspector);
    let ask = |stage: &mut Stage, path: String| {
        stage.settle();
        while_running(|| stage.sim.step(), || get(address, &format!("/api/v1/{path}")))
    };
    let [oak, elm, ash] = ["oak", "elm", "ash"].map(|name| stage.chest(name));

    let gem = stage.server().add_subobject(oak, item("ruby"));
    stage.server().move_subobject(gem, elm).unwrap();
    for (chest, has_it) in [(oak, false), (elm, true)] {
        let actor = ask(&mut stage, format!("actors/{}", id(chest))).json();
        assert_eq!(actor.to_string().contains("ruby"), has_it);
    }

    let row = format!("actors?search=%23{}&connection=1", id(ash));
    assert_eq!(ask(&mut stage, row.clone()).json()["actors"][0]["visibility"], "kept");
    stage.copy().unload_level("cellar");
    assert_eq!(ask(&mut stage, row).json()["actors"][0]["visibility"], "absent");

    stage.server().unload_level("cellar");
    stage.server().load_level("cellar");
    assert_eq!(ask(&mut stage, format!("actors/{}", id(oak))).status, 404);
    assert_eq!(ask(&mut stage, "actors?search=type:Chest".into()).json()["found"], 3);
}
