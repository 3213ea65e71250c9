//! A snapshot in a later build of its game.

use netcore::prelude::*;
use netcore::snapshot::SnapshotError;
use netcore_test_support::logs::Logs;

use crate::island::{both_forms, skipped};

mod old {
    use super::*;

    #[derive(NetValue, Default)]
    pub(super) struct Gear {
        pub(super) edge: u8,
        pub(super) rust: u8,
    }

    #[derive(NetValue, Default)]
    pub(super) enum Mood {
        #[default]
        Calm,
        Cross,
    }

    #[derive(serde::Serialize, serde::Deserialize, Default)]
    pub(super) struct Quest(pub(super) u8);

    #[derive(Replicate, Default)]
    pub(super) struct Hero {
        #[replicated]
        pub(super) at: Vec2,
        #[replicated]
        pub(super) gold: u8,
        #[replicated]
        pub(super) score: u32,
        #[replicated]
        pub(super) health: u8,
        #[replicated]
        pub(super) name: String,
        #[replicated]
        pub(super) title: String,
        #[replicated]
        pub(super) bag: Vec<Gear>,
        #[replicated]
        pub(super) mood: Mood,
        #[replicated(serde)]
        pub(super) quest: Quest,
        #[replicated]
        pub(super) glow: bool,
        #[replicated]
        pub(super) luck: u8,
        #[replicated]
        pub(super) pet: NetRef<Dodo>,
    }

    impl Actor for Hero {
        fn subobjects(subobjects: &mut StaticSubobjects) {
            subobjects.add(Hat::default());
            subobjects.add(Cape);
        }
    }

    #[derive(Replicate, Default)]
    pub(super) struct Dodo;

    impl Actor for Dodo {}
}

mod new {
    use super::*;

    #[derive(NetValue, Debug, PartialEq)]
    pub(super) struct Gear {
        pub(super) shine: u8,
        pub(super) edge: f32,
    }

    #[derive(NetValue, Default, Debug, PartialEq)]
    pub(super) enum Mood {
        #[default]
        Glad,
        Calm,
    }

    #[derive(serde::Serialize, serde::Deserialize, Default, Debug, PartialEq)]
    pub(super) struct Quest(pub(super) i8);

    #[derive(Replicate, Default, Debug, PartialEq)]
    #[replicated(name = "Hero")]
    pub(super) struct Champion {
        #[replicated]
        pub(super) mana: Mana,
        #[replicated(precision = 1.0)]
        pub(super) at: Interpolated<Vec2>,
        #[replicated]
        pub(super) gold: u64,
        #[replicated]
        pub(super) score: u8,
        #[replicated(range = 0..=100)]
        pub(super) health: u8,
        #[replicated(max_len = 3)]
        pub(super) name: String,
        #[replicated]
        pub(super) title: u8,
        #[replicated]
        pub(super) bag: NetVec<Gear>,
        #[replicated]
        pub(super) mood: Mood,
        #[replicated(serde)]
        pub(super) quest: Quest,
        #[replicated(transient)]
        pub(super) glow: bool,
        #[replicated]
        pub(super) pet: NetId,
    }

    #[derive(NetValue, Debug, PartialEq)]
    pub(super) struct Mana(u8);

    impl Default for Mana {
        fn default() -> Self {
            Self(50)
        }
    }

    impl Actor for Champion {
        fn settings() -> ActorSettings {
            ActorSettings::new().cull_distance(10.0)
        }

        fn subobjects(subobjects: &mut StaticSubobjects) {
            subobjects.add(Boots::default());
            subobjects.add(Hat::default());
        }
    }
}

#[derive(Replicate, Default)]
struct Hat {
    #[replicated]
    size: u8,
}

impl Subobject for Hat {}

#[derive(Replicate, Default)]
struct Boots {
    #[replicated]
    size: u8,
}

impl Subobject for Boots {}

#[derive(Replicate, Default)]
struct Cape;

impl Subobject for Cape {}

#[test]
fn a_later_build_takes_what_fits_and_lists_the_rest() {
    let game = Game::new("heroes").actor::<old::Hero>().actor::<old::Dodo>().subobject::<Boots>();
    let mut first = GameInstance::standalone(game.version("1.0"));
    let world = first.world();
    let pet = world.spawn(old::Dodo);
    world.add_subobject(pet, Hat::default());
    let hero = world.spawn(old::Hero {
        at: Vec2::splat(0.25),
        gold: 200,
        score: 1_000,
        health: 150,
        name: "Annabel".into(),
        title: "Dame".into(),
        bag: vec![old::Gear { edge: 3, rust: 1 }],
        mood: old::Mood::Cross,
        quest: old::Quest(200),
        glow: true,
        luck: 1,
        pet,
    });
    world.get_mut(world.subobject::<Hat>(hero).unwrap()).unwrap().size = 7;
    world.add_subobject(hero, Boots { size: 9 });
    world.configure(hero, |settings| settings.priority(2.0));

    for snapshot in both_forms(world.snapshot_world().unwrap()) {
        assert_eq!((snapshot.game(), snapshot.game_version()), ("heroes", "1.0"));
        let game = Game::new("heroes").version("2.0").actor::<new::Champion>().subobject::<Cape>();
        let mut later = GameInstance::standalone(game);
        let world = later.world();
        let logs = Logs::capture();
        let restored = world.restore(&snapshot).unwrap();
        let hero = restored.id(hero).unwrap();
        let expected = new::Champion {
            at: Vec2::splat(0.25).into(),
            gold: 200,
            score: 255,
            health: 100,
            bag: vec![new::Gear { shine: 0, edge: 3.0 }].into(),
            ..Default::default()
        };
        assert_eq!(world.get(hero.cast()), Some(&expected));
        assert_eq!(world.get(world.single::<Hat>().unwrap()).unwrap().size, 7);
        assert_eq!(world.get(world.single::<Boots>().unwrap()).unwrap().size, 9);
        assert_eq!(
            world.settings(hero),
            Some(ActorSettings::new().cull_distance(10.0).priority(2.0))
        );
        assert_eq!(restored.id(pet), None);

        let expected = [
            "`Cape` is no longer a static subobject",
            "`Dodo` is no longer in the game",
            "`Hero::bag.rust` is no longer in the game",
            "`Hero::bag.shine` is not in the snapshot",
            "`Hero::glow` is now transient",
            "`Hero::health` had values outside its range",
            "`Hero::luck` is no longer in the game",
            "`Hero::mood` had values that its type of today cannot hold",
            "`Hero::mood.Cross` is no longer a variant",
            "`Hero::name` had values that its type of today cannot hold",
            "`Hero::quest` is now of a type that the saved one does not fit",
            "`Hero::score` had values outside its range",
            "`Hero::title` is now of a type that the saved one does not fit",
        ];
        let listed = skipped(&restored);
        assert_eq!(listed.len(), expected.len(), "{listed:#?}");
        for (line, start) in listed.iter().zip(expected) {
            assert!(line.starts_with(start), "{line}");
        }
        logs.assert_once(&["WARN", "`Hero::luck`"]);
    }
}

#[test]
fn another_game_refuses_it_and_is_as_it_was() {
    let game = |name| Game::new(name).actor::<old::Dodo>();
    let mut first = GameInstance::standalone(game("heroes"));
    first.world().spawn(old::Dodo);
    for snapshot in both_forms(first.world().snapshot_world().unwrap()) {
        let mut other = GameInstance::standalone(game("ships"));
        let dodo = other.world().spawn(old::Dodo);
        let error = other.world().revert_to(&snapshot).unwrap_err();
        assert!(matches!(error, SnapshotError::OtherGame { .. }));
        assert_eq!(error.to_string(), "the snapshot is of the game `heroes`, not of `ships`");
        assert_eq!(other.world().refs::<old::Dodo>(), [dodo]);
    }
}
