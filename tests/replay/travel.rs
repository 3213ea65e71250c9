//! A recording follows its server from map to map.

use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::{Playback, ReplayError};
use netcore::sim::{Link, Sim};

use crate::cast::{Door, Hero, drain_log, game, picture, types};
use crate::tape::{Taping, open, play};

struct Carrying;

impl GameMode for Carrying {
    fn carry(&mut self, world: &mut World, actors: &mut Vec<NetId>) {
        actors.extend(world.refs::<Hero>().into_iter().map(NetRef::id));
    }
}

/// What the server had at each tick.
type Ticks = Vec<(Duration, Vec<String>)>;

/// Castle, seamlessly to Crypt, and then hard to Castle.
fn tour() -> (Vec<u8>, Ticks, NetRef<Hero>) {
    let mut sim = Sim::dedicated(game().mode(|| Carrying), 1);
    sim.connect(Link::perfect().loss(0.1));
    let taping = Taping::start(sim.server());
    let hero = sim.server().spawn(Hero::default());
    let mut ticks = Vec::new();
    for travel in [Some(Travel::to("/Crypt").seamless()), Some(Travel::to("/Castle")), None] {
        for tick in 0..90 {
            let world = sim.server();
            for (_, mut hero) in world.iter_mut::<Hero>() {
                hero.health += 1;
            }
            let door = world.refs::<Door>().first().copied().unwrap_or_default();
            match (tick, &travel) {
                (20, _) => world.destroy(door),
                (40, Some(travel)) => world.server_travel(travel.clone()).unwrap(),
                _ => {}
            }
            sim.step();
            if sim.server().map_name().is_some() {
                ticks.push((sim.server().elapsed() - Sim::FRAME, picture(sim.server())));
            }
        }
    }
    (taping.finish(), ticks, hero)
}

#[test]
fn every_map_plays_and_can_be_reached() {
    let (file, ticks, hero) = tour();
    let mut playback = play(game().mode(|| Carrying), &file);
    let maps: Vec<_> = playback.replay().maps().iter().map(|map| map.name.clone()).collect();
    assert_eq!(maps, ["Castle", "Crypt", "Castle"]);
    for (time, expected) in &ticks {
        playback.tick(*time - playback.time()).unwrap();
        assert_eq!(picture(playback.world()), *expected, "at {time:?}");
    }
    let mut lives = drain_log(playback.world());
    lives.retain(|line| !line.starts_with("health"));
    assert_eq!(lives, ["begin with 1", "end Travel"], "{hero:?} is carried once");

    let mut rng = fastrand::Rng::with_seed(1);
    for (time, expected) in (0..200).filter_map(|_| rng.choice(&ticks)) {
        playback.seek(*time).unwrap();
        assert_eq!(picture(playback.world()), *expected, "at {time:?}");
    }
    assert_eq!(playback.skipped(), []);
}

#[test]
fn playback_waits_for_the_map_to_load() {
    struct Polls(u32);
    let load = |world: &mut World| {
        let polls = world.resource().map_or(1, |Polls(polls)| polls + 1);
        world.insert_resource(Polls(polls));
        if polls > 3 { Loading::Done } else { Loading::Pending }
    };
    let (file, _, hero) = tour();
    let mut playback = play(types().map("Castle", Map::new().load(load)), &file);
    for _ in 0..3 {
        assert!(!playback.world().contains(hero) && !playback.is_at_end());
        playback.tick(Duration::from_secs(1)).unwrap();
    }
    assert!(playback.world().contains(hero));
    assert_eq!((playback.time(), playback.world().map_name()), (Duration::ZERO, Some("Castle")));

    let failing = Map::new().load(|_| Loading::Failed("no such model".into()));
    let error = Playback::new(types().map("Castle", failing), open(&file).unwrap()).unwrap_err();
    assert!(matches!(error, ReplayError::LoadFailed { cause, .. } if cause == "no such model"));
}

#[test]
fn a_changed_level_and_a_lost_map_are_played_and_reported() {
    let hall = |level: &mut LevelBuilder<'_>| {
        level.place(Hero::default());
        for paint in ["pink", "wall", "teal", "new wall"] {
            let settings = ActorSettings::new().replicates(!paint.contains("wall"));
            level.place_with(Door { paint, angle: 9 }, settings);
        }
    };
    let (file, _, hero) = tour();
    let mut playback = play(types().map("Castle", Map::new().level("hall", hall)), &file);
    let mut doors: Vec<_> =
        playback.world().iter::<Door>().map(|(_, it)| (it.paint, it.angle)).collect();
    doors.sort_unstable();
    assert_eq!(doors, [("", 4), ("new wall", 9), ("pink", 1), ("teal", 3), ("wall", 9)]);
    assert_eq!(playback.world().refs::<Hero>(), [hero]);

    playback.seek(playback.replay().maps()[1].time).unwrap();
    assert_eq!(playback.world().map_name(), Some("Crypt"));
    assert_eq!(playback.world().refs::<Door>().len(), 1);
    let subjects: Vec<_> = playback.skipped().iter().map(|it| it.subject()).collect();
    assert!(["hall", "cellar", "Crypt"].iter().all(|name| subjects.contains(name)), "{subjects:?}");
}
