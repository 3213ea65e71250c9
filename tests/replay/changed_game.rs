//! A replay plays in a later build of its game.

use netcore::prelude::*;
use netcore::sim::Sim;

use crate::cast::drain_log;
use crate::tape::{Taping, play};

mod old {
    use netcore::prelude::*;

    #[derive(NetValue, Default)]
    pub(super) struct Gear {
        pub(super) armour: u8,
        pub(super) cursed: bool,
        pub(super) name: String,
        pub(super) weight: String,
    }

    #[derive(NetValue, Default)]
    pub(super) enum Mood {
        #[default]
        Calm,
        Angry(u8),
        Bored,
    }

    #[derive(Replicate, Default)]
    pub(super) struct Knight {
        #[replicated]
        pub(super) mana: u8,
        #[replicated(range = 0..=1000)]
        pub(super) health: u16,
        #[replicated]
        pub(super) gold: u16,
        #[replicated(precision = 0.01)]
        pub(super) speed: f32,
        #[replicated]
        pub(super) rank: u8,
        #[replicated]
        pub(super) gear: Vec<Gear>,
        #[replicated]
        pub(super) mood: Mood,
        #[replicated]
        pub(super) motto: String,
    }

    impl Actor for Knight {
        fn subobjects(parts: &mut StaticSubobjects) {
            parts.add(Plume {});
            parts.add(Shield { dents: 2 });
        }
    }

    #[rpcs]
    impl Knight {
        #[rpc(multicast)]
        pub(super) fn wave(&mut self) {}

        #[rpc(multicast)]
        pub(super) fn bow(&mut self) {}

        #[rpc(multicast)]
        pub(super) fn strike(&mut self, force: u8, cry: String, spin: bool) {
            _ = (force, cry, spin);
        }
    }

    #[derive(Replicate, Default)]
    pub(super) struct Plume {}

    #[derive(Replicate, Default)]
    pub(super) struct Shield {
        #[replicated]
        pub(super) dents: u8,
    }

    #[derive(Replicate, Default)]
    pub(super) struct Dragon {}

    impl Subobject for Plume {}
    impl Subobject for Shield {}
    impl Actor for Dragon {}

    pub(super) fn game() -> Game {
        let game = Game::new("knights").version("1").actor::<Knight>().actor::<Dragon>();
        game.subobject::<Plume>().subobject::<Shield>()
    }
}

mod new {
    use netcore::prelude::*;

    use crate::cast::note;

    #[derive(NetValue, Debug, Default, PartialEq)]
    pub(super) struct Outfit {
        pub(super) name: String,
        pub(super) tilt: Quat,
        pub(super) weight: u8,
        pub(super) armour: i64,
    }

    #[derive(NetValue, Debug, Default, PartialEq)]
    pub(super) enum Mood {
        Merry,
        Angry(u32),
        #[default]
        Calm,
    }

    #[derive(Replicate, Default)]
    pub(super) struct Knight {
        #[replicated(max_len = 4)]
        pub(super) motto: String,
        #[replicated]
        pub(super) mood: Mood,
        #[replicated]
        pub(super) stamina: u8,
        #[replicated]
        pub(super) gear: NetVec<Outfit>,
        #[replicated]
        pub(super) rank: String,
        #[replicated(precision = 0.5)]
        pub(super) speed: f64,
        #[replicated]
        pub(super) gold: f32,
        #[replicated(range = 0..=100)]
        pub(super) health: u8,
    }

    impl Actor for Knight {
        fn subobjects(parts: &mut StaticSubobjects) {
            parts.add(Lance {});
            parts.add(Shield::default());
        }
    }

    #[rpcs]
    impl Knight {
        #[rpc(multicast, reliable)]
        fn strike(&mut self, ctx: &mut Ctx<'_, Self>, cry: String, reach: u8, force: u32) {
            note(ctx, format!("strike {cry} {reach} {force}"));
        }

        #[rpc(server)]
        fn bow(&mut self, ctx: &mut Ctx<'_, Self>) {
            note(ctx, "bow".into());
        }
    }

    #[derive(Replicate, Default)]
    pub(super) struct Lance {}

    #[derive(Replicate, Default)]
    pub(super) struct Shield {
        #[replicated]
        pub(super) dents: u8,
    }

    #[derive(Replicate, Default)]
    pub(super) struct Archer {}

    impl Subobject for Lance {}
    impl Subobject for Shield {}
    impl Actor for Archer {}

    pub(super) fn game() -> Game {
        let game = Game::new("knights").version("2").actor::<Archer>().actor::<Knight>();
        game.subobject::<Lance>().subobject::<Shield>()
    }
}

#[test]
fn what_has_the_same_name_plays_and_the_rest_is_reported() {
    let mut sim = Sim::dedicated(old::game(), 1);
    let taping = Taping::start(sim.server());
    let world = sim.server();
    let helm =
        || old::Gear { armour: 7, cursed: true, name: "helm".into(), weight: "heavy".into() };
    let gear = vec![helm(), helm()];
    let mood = old::Mood::Angry(3);
    let motto = "on!".into();
    let knight =
        old::Knight { mana: 1, health: 80, gold: 500, speed: 2.43, rank: 2, gear, mood, motto };
    let knight = world.spawn(knight);
    let dragon = world.spawn(old::Dragon {});
    let shield = world.subobject::<old::Shield>(knight).unwrap();
    world.add_subobject(dragon, old::Shield { dents: 9 });
    sim.step();
    let world = sim.server();
    let mut it = world.get_mut(knight).unwrap();
    it.health = 900;
    it.mood = old::Mood::Bored;
    it.motto = "ever onward".into();
    world.rpc(knight).wave();
    world.rpc(knight).bow();
    world.rpc(knight).strike(200, "ha".into(), true);
    world.destroy(dragon);
    sim.step();

    let mut playback = play(new::game(), &taping.finish());
    let world = playback.world_ref();
    let knight = knight.id().cast::<new::Knight>();
    let it = world.get(knight).unwrap();
    assert_eq!((it.health, it.gold, it.speed, it.stamina), (80, 500.0, 2.5, 0));
    assert_eq!((&*it.rank, &*it.motto, &it.mood), ("", "on!", &new::Mood::Angry(3)));
    let helm = || new::Outfit { name: "helm".into(), tilt: Quat::IDENTITY, weight: 0, armour: 7 };
    assert_eq!(it.gear[..], [helm(), helm()]);
    assert_eq!(world.refs::<new::Shield>(), [shield.id().cast()]);
    assert_eq!(world.get(shield.id().cast::<new::Shield>()).unwrap().dents, 2);
    assert!(world.subobject::<new::Lance>(knight).is_some());
    assert_eq!(world.actors().count(), 1);

    playback.step().unwrap();
    let it = playback.world_ref().get(knight).unwrap();
    assert_eq!((it.health, &*it.motto, &it.mood), (100, "on!", &new::Mood::Angry(3)));
    assert_eq!(drain_log(playback.world()), ["strike ha 0 200"]);
    let report: Vec<_> = playback.skipped().iter().map(ToString::to_string).collect();
    assert_eq!(
        report,
        [
            "`Dragon` is no longer in the game, and is left out",
            "`Knight::mana` is no longer in the game, and is left out",
            "`Knight::rank` is now of a type that the recorded one does not fit, and is left out",
            "`Knight::gear.cursed` is no longer in the game, and is left out",
            "`Knight::gear.tilt` is not in the replay, and is played as zero or empty",
            "`Knight::gear.weight` is now of a type that the recorded one does not fit, and is left out",
            "`Knight::mood.Bored` is no longer a variant, and values that hold it are left out",
            "`Knight::wave` is no longer a multicast of the game, and is not called",
            "`Knight::bow` is no longer a multicast of the game, and is not called",
            "`Knight::strike.spin` is no longer in the game, and is left out",
            "`Knight::strike.reach` is not in the replay, and is played as zero or empty",
            "`Plume` is no longer in the game, and is left out",
            "`Knight::health` had values outside its range of today, which are clamped",
            "`Knight::mood` had values that its type of today cannot hold, which are left out",
            "`Knight::motto` had values that its type of today cannot hold, which are left out",
        ]
    );
}

/// A game whose field `pair` holds the serde types `First` and `Second`, with these members.
macro_rules! game_of_pair {
    ($first:ty, $second:ty) => {{
        #[derive(serde::Serialize, serde::Deserialize, Default)]
        struct First($first);

        #[derive(serde::Serialize, serde::Deserialize, Default)]
        struct Second($second);

        #[derive(NetValue, Default)]
        struct Pair {
            #[net(serde)]
            first: First,
            #[net(serde)]
            second: Second,
        }

        #[derive(Replicate, Default)]
        struct Holder {
            #[replicated]
            pair: Pair,
        }

        impl Actor for Holder {}

        Game::new("pairs").actor::<Holder>().on_start(|world| _ = world.spawn(Holder::default()))
    }};
}

#[test]
fn serde_types_that_trade_their_layouts_are_left_out() {
    let mut sim = Sim::dedicated(game_of_pair!(u32, i32), 1);
    let taping = Taping::start(sim.server());
    sim.step();
    let bytes = taping.finish();

    assert!(play(game_of_pair!(u32, i32), &bytes).skipped().is_empty());
    let playback = play(game_of_pair!(i32, u32), &bytes);
    let report: Vec<_> = playback.skipped().iter().map(ToString::to_string).collect();
    assert_eq!(
        report,
        ["`Holder::pair` is now of a type that the recorded one does not fit, and is left out"]
    );
}
