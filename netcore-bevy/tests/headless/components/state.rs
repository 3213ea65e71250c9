//! Inserting, changing and removing components.

use bevy_app::prelude::*;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_state::prelude::*;
use bevy_transform::prelude::*;
use netcore::{ActorSettings, Group, NetValue};
use netcore_bevy::prelude::*;
use netcore_bevy::sim::AppSim;

use super::cast::*;
use crate::cast::{Looking, lossy};

#[derive(Component, NetComponent, NetValue, Debug, Clone, Copy, PartialEq, Default)]
#[component(immutable)]
enum Team {
    #[default]
    Red,
    Blue(u8),
}

#[derive(Component, NetComponent, Debug, Clone, PartialEq)]
#[replicated(cond = NetGroup)]
struct Plan(String);

#[derive(Component, NetComponent, Debug, Clone, Copy, PartialEq)]
struct Gesture {
    #[replicated(authority = Owner)]
    is_waving: bool,
    applause: u8,
}

#[test]
fn components_come_change_and_go_with_their_entity() {
    let mut m = Match::new();
    let hero = m.spawn((Health(100), Team::Red));
    m.settle();
    let copy = m.copy(m.ann, hero).unwrap();
    assert_eq!(m.read(m.ann, hero), Some(Health(100)));
    assert_eq!(m.read::<Transform>(m.ann, hero), None);

    m.original(hero).insert((Burning, Team::Blue(2))).get_mut::<Health>().unwrap().0 = 7;
    m.settle();
    assert_eq!(m.read(m.ann, hero), Some(Health(7)));
    assert_eq!(m.read(m.ann, hero), Some(Burning));
    assert_eq!(m.read(m.ann, hero), Some(Team::Blue(2)));

    m.original(hero).remove::<Health>();
    m.settle();
    assert_eq!(m.read::<Health>(m.ann, hero), None);
    assert_eq!(m.copy(m.ann, hero), Some(copy));

    m.original(hero).despawn();
    m.settle();
    assert!(m.ecs(m.ann).get_entity(copy).is_err());
    assert_warned(&[]);
}

#[test]
fn a_component_that_goes_and_comes_between_two_updates_is_there() {
    let mut m = Match::new();
    let hero = m.spawn((Health(1), NetSettings(ActorSettings::new().update_hz(1.0))));
    m.settle();
    m.original(hero).remove::<Health>();
    m.step();
    m.original(hero).insert(Health(2));
    m.settle();
    assert_eq!(m.read(m.ann, hero), Some(Health(2)));
    assert_warned(&[]);
}

#[test]
fn only_what_was_written_counts_as_changed() {
    fn note(entities: Query<(Ref<Health>, Ref<Weapon>, Ref<Transform>)>, mut seen: ResMut<Seen>) {
        for (health, weapon, transform) in &entities {
            seen.0.extend(health.is_changed().then(|| "health".into()));
            seen.0.extend(weapon.is_changed().then(|| "weapon".into()));
            seen.0.extend(transform.is_changed().then(|| "transform".into()));
        }
    }
    let mut m = Match::of(game(), 1, |app| _ = app.add_systems(Update, note));
    let hero = m.spawn((Health(1), Weapon::default(), Transform::from_xyz(0.1, 0.7, 1.3)));
    m.settle();
    for app in [m.server, m.ann] {
        assert_eq!(m.take_seen(app), ["health", "weapon", "transform"]);
    }
    m.original(hero).insert(Health(2));
    m.settle();
    for app in [m.server, m.ann] {
        assert_eq!(m.take_seen(app), ["health"]);
    }
}

#[test]
fn a_write_is_found_in_any_row_of_either_storage() {
    #[derive(Component, NetComponent)]
    #[component(storage = "SparseSet")]
    struct Stunned(u16);

    let mut m = Match::new();
    let heroes: Vec<_> = (0..70).map(|_| m.spawn((Health(0), Stunned(0)))).collect();
    m.settle();
    for (number, &hero) in (1..).zip(&heroes) {
        m.original(hero).get_mut::<Health>().unwrap().0 = number;
        m.original(hero).get_mut::<Stunned>().unwrap().0 = number;
        m.step();
    }
    m.settle();
    for (number, &hero) in (1..).zip(&heroes) {
        let copy = m.copy(m.ann, hero).unwrap();
        let (health, stunned) = m.ecs(m.ann).entity(copy).components::<(&Health, &Stunned)>();
        assert_eq!((health.0, stunned.0), (number, number));
    }
    assert_warned(&[]);
}

#[test]
fn conditions_follow_the_owner_and_a_skipped_field_stays_local() {
    let mut m = Match::new();
    let [ann, bob] = [m.ann, m.bob].map(|client| m.player(client));
    let weapon = Weapon { aim: Vec3::new(1.2, 0.0, 0.0), ammo: 9, flashes: 5 };
    let hero = m.spawn((weapon, Secret(42), OwnedBy(ann)));
    m.settle();
    assert_eq!(m.read(m.ann, hero), Some(Weapon { aim: Vec3::X, ammo: 9, flashes: 0 }));
    assert_eq!(m.read(m.bob, hero), Some(Weapon { aim: Vec3::X, ammo: 0, flashes: 0 }));
    assert_eq!([m.ann, m.bob].map(|it| m.read(it, hero)), [Some(Secret(42)), None]);
    assert_eq!([m.ann, m.bob].map(|it| m.count::<LocallyOwned>(it)), [2, 1]);

    m.original(hero).insert(OwnedBy(bob));
    m.settle();
    assert_eq!([m.ann, m.bob].map(|it| m.read(it, hero)), [None, Some(Secret(42))]);
    assert_eq!([m.ann, m.bob].map(|it| m.count::<LocallyOwned>(it)), [1, 2]);
    assert_warned(&[]);
}

#[test]
fn a_pawn_that_is_let_go_belongs_to_its_owner_again() {
    let mut m = Match::new();
    let [ann, bob] = [m.ann, m.bob].map(|client| m.player(client));
    let car = m.spawn((Secret(1), OwnedBy(ann), PawnOf(bob)));
    m.settle();
    assert_eq!([m.ann, m.bob].map(|it| m.count::<Secret>(it)), [0, 1]);
    m.original(car).remove::<PawnOf>();
    m.settle();
    assert_eq!([m.ann, m.bob].map(|it| m.count::<Secret>(it)), [1, 0]);

    m.original(car).insert(PawnOf(bob));
    m.settle();
    m.spawn(PawnOf(bob));
    m.settle();
    assert_eq!([m.ann, m.bob].map(|it| m.count::<Secret>(it)), [1, 0]);
    assert_warned(&[]);
}

#[test]
fn groups_decide_who_has_a_component() {
    let mut m = Match::new();
    let team = |number| NetGroups(vec![Group::new(number)]);
    for (client, number) in [(m.ann, 1), (m.bob, 2)] {
        let player = m.player(client);
        m.original(player).insert(team(number));
    }
    let flag = m.spawn((Plan("north".into()), team(1)));
    m.settle();
    assert_eq!([m.ann, m.bob].map(|it| m.count::<Plan>(it)), [1, 0]);
    m.original(flag).insert(team(2));
    m.settle();
    assert_eq!([m.ann, m.bob].map(|it| m.count::<Plan>(it)), [0, 1]);
}

#[test]
fn a_player_has_what_is_near_their_pawn_and_all_that_has_no_place() {
    let mut m = Match::new();
    let ann = m.player(m.ann);
    let pawn = m.spawn((PawnOf(ann), Transform::from_xyz(1e5, 0.0, 0.0)));
    let chest = m.spawn((Health(1), sees(10.0), Transform::from_xyz(1e5, 5.0, 0.0)));
    let score = m.spawn(Health(2));
    m.settle();
    assert_eq!([m.ann, m.bob].map(|it| m.copy(it, chest).is_some()), [true, false]);
    assert!(m.copy(m.ann, score).is_some());

    m.original(pawn).insert(Transform::IDENTITY);
    m.settle();
    assert_eq!(m.copy(m.ann, chest), None);
    m.original(chest).remove::<Transform>();
    m.settle();
    assert_eq!(m.read(m.bob, chest), Some(Health(1)));
}

#[test]
fn an_entity_outlives_its_marker_on_the_server_alone() {
    let mut m = Match::new();
    let hero = m.spawn(Health(3));
    m.settle();
    m.original(hero).remove::<Replicated>();
    m.settle();
    assert_eq!([m.server, m.ann].map(|it| m.count::<Health>(it)), [1, 0]);
    m.original(hero).insert(Replicated);
    m.settle();
    m.original(hero).insert((Disabled, Health(4)));
    m.settle();
    assert_eq!(m.read(m.ann, hero), Some(Health(4)));
}

#[test]
fn the_owner_writes_the_fields_that_are_theirs() {
    let mut m = Match::new();
    let ann = m.player(m.ann);
    let hero = m.spawn((Gesture { is_waving: false, applause: 1 }, PawnOf(ann)));
    m.settle();
    let copy = m.copy(m.ann, hero).unwrap();
    *m.ecs(m.ann).get_mut(copy).unwrap() = Gesture { is_waving: true, applause: 99 };
    m.settle();
    for app in [m.server, m.ann, m.bob] {
        assert_eq!(m.read(app, hero), Some(Gesture { is_waving: true, applause: 1 }));
    }
    assert_warned(&[]);
}

#[test]
fn a_pawn_is_spawned_complete_and_goes_with_its_player() {
    fn join(player: On<Insert, NetPlayer>, mut commands: Commands) {
        commands.spawn((
            Replicated,
            PawnOf(player.entity),
            Health(5),
            Burning,
            Transform::IDENTITY,
        ));
    }
    fn arrive(
        add: On<Add, Replicated>,
        own: Query<&Health, (With<LocallyOwned>, With<Burning>, With<Transform>)>,
        mut seen: ResMut<Seen>,
    ) {
        seen.0.extend(own.get(add.entity).map(|health| format!("{health:?}")));
    }
    let mut m = Match::of(game(), 1, |app| _ = app.add_observer(join).add_observer(arrive));
    assert_eq!(m.take_seen(m.ann), ["Health(5)"]);
    assert_eq!([m.server, m.ann].map(|it| m.count::<Health>(it)), [2, 2]);
    let bob = m.bob;
    m.instance(bob).disconnect();
    m.settle();
    assert_eq!([m.server, m.ann, m.bob].map(|it| m.count::<Health>(it)), [1, 1, 0]);
    assert_warned(&[]);
}

#[test]
fn a_hosts_pawn_is_locally_owned_from_its_first_frame() {
    let mut app = App::new();
    app.init_resource::<Seen>()
        .add_observer(|player: On<Insert, NetPlayer>, mut commands: Commands| {
            commands.spawn((Replicated, PawnOf(player.entity), Burning));
        })
        .add_systems(
            Update,
            |new: Query<Has<LocallyOwned>, Added<Burning>>, mut seen: ResMut<Seen>| {
                seen.0.extend(new.iter().map(|is_own| is_own.to_string()));
            },
        );
    let mut sim = AppSim::new(game(), 1);
    let host = sim.listen(app);
    sim.connect(App::new(), lossy());
    sim.settle();
    assert_eq!(sim.app(host).world().resource::<Seen>().0, ["true", "false"]);
}

#[test]
fn the_state_follows_the_connection() {
    let app = || {
        let mut app = App::new();
        let note = |mut changes: MessageReader<StateTransitionEvent<NetState>>,
                    mut seen: ResMut<Seen>| {
            seen.0.extend(changes.read().filter_map(|it| it.entered).map(|it| format!("{it:?}")));
        };
        app.init_resource::<Seen>().add_systems(Update, note);
        app
    };
    let mut sim = AppSim::new(game(), 1);
    let server = sim.listen(app());
    let client = sim.connect(app(), lossy());
    sim.settle();
    sim.instance(server).shut_down("good night");
    sim.settle();
    sim.app(client).remove_instance();
    sim.step();
    assert_eq!(sim.app(server).world().resource::<Seen>().0, ["Offline", "Hosting"]);
    let wanted = ["Offline", "Connecting", "Connected", "Disconnected", "Offline"];
    assert_eq!(sim.app(client).world().resource::<Seen>().0, wanted);
}
