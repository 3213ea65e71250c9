//! A method that is overridden counts, even if it also calls another type's default one.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;

#[derive(Replicate, Default)]
struct Body {
    #[replicated]
    health: u8,
}

impl Actor for Body {}

#[derive(Replicate, Default)]
struct Ghost {
    #[replicated(flatten)]
    body: Body,
    is_visible: bool,
}

impl Actor for Ghost {
    fn is_relevant(&self, viewer: &Viewer<'_>, by_rules: bool) -> bool {
        self.body.is_relevant(viewer, by_rules) && self.is_visible
    }
}

#[test]
fn relevancy_that_asks_a_default_first_is_asked_every_time() {
    on_both_links(|link, seed| {
        let game = Game::new("ghosts").actor::<Body>().actor::<Ghost>();
        let mut sim = Sim::dedicated(game.relevancy_grace(Duration::ZERO), seed);
        let client = sim.connect(link);
        sim.server().spawn(Body::default());
        let ghosts = [true, false].map(|is_visible| {
            let ghost = sim.server().spawn(Ghost { is_visible, ..Ghost::default() });
            sim.settle();
            ghost
        });
        assert_eq!(sim.client(client).refs::<Ghost>(), [ghosts[0]]);

        sim.server().get_mut(ghosts[0]).unwrap().is_visible = false;
        sim.server().get_mut(ghosts[1]).unwrap().is_visible = true;
        sim.run_for(Duration::from_secs(3));
        assert_eq!(sim.client(client).refs::<Ghost>(), [ghosts[1]]);
    });
}
