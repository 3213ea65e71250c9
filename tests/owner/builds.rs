//! Owner fields in two builds of a game.

use netcore::prelude::*;
use netcore::replay::ExportedSchema;
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;

use crate::camp::spawn_for;

macro_rules! build {
    ($name:ident { $($fields:tt)* } $($more:item)*) => {
        mod $name {
            use netcore::prelude::*;

            #[derive(Replicate, Default)]
            pub(super) struct Hero { $($fields)* }

            impl Actor for Hero {}

            $($more)*

            pub(super) fn game() -> Game {
                Game::new("heroes").actor::<Hero>()
            }
        }
    };
}

build!(by_server { #[replicated] pub(super) hat: u8, });
build!(by_owner {
    #[replicated(authority = Owner)] pub(super) gone: u8,
    #[replicated(authority = Owner)] pub(super) hat: u8,
});
build!(patched {
    #[replicated(authority = Owner, validate = check_hat)] pub(super) hat: u8,
    #[replicated(authority = Owner)] pub(super) cape: u8,
} impl Hero { fn check_hat(&self, new: &u8) -> bool { *new < 9 } });
build!(with_cape {
    #[replicated] pub(super) hat: u8,
    #[replicated(authority = Owner)] pub(super) cape: u8,
});
build!(small { #[replicated(authority = Owner)] look: Look, }
    #[derive(NetValue, Default)] struct Look { hat: u8 });
build!(grown { #[replicated(authority = Owner)] look: Look, }
    #[derive(NetValue, Default)] struct Look { hat: u8, cape: u8 });

fn schema(game: Game) -> ExportedSchema {
    ExportedSchema::from_json(&game.export_schema().to_json()).unwrap()
}

#[test]
fn a_change_of_authority_is_a_difference_and_is_not_accepted() {
    let [server, owner] = [by_server::game(), by_owner::game()].map(schema);
    let differences: Vec<_> = server.diff(&owner).iter().map(ToString::to_string).collect();
    let expected = "field `Hero::hat` was `u8`, and is `u8, authority = Owner`";
    assert!(differences.iter().any(|it| it == expected), "{differences:?}");

    for (old, new) in [(&server, &owner), (&owner, &server)] {
        let [refusal] = &old.incompatibilities(new)[..] else { panic!() };
        assert!(
            refusal.to_string().starts_with("field `Hero::hat` has `authority = Owner` in only")
        );
    }
    assert!(GameInstance::open(by_owner::game().accepts(server), "/").is_err());
}

#[test]
fn an_owner_field_cannot_grow() {
    let [refusal] = &schema(small::game()).incompatibilities(&schema(grown::game()))[..] else {
        panic!()
    };
    assert!(refusal.cause.contains("its type has changed"));
}

#[test]
fn an_older_client_decides_the_fields_that_both_builds_have() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(patched::game().accepts(schema(by_owner::game())), seed);
        let client = sim.connect_with(by_owner::game(), link);
        sim.settle();
        let hero = spawn_for(&mut sim, client, patched::Hero { hat: 1, cape: 2 });
        let copy = hero.id().cast::<by_owner::Hero>();
        for hat in [3, 99] {
            sim.settle();
            *sim.client(client).get_mut(copy).unwrap() = by_owner::Hero { gone: 7, hat };
            sim.settle();
            sim.assert_converged();
            assert_eq!(sim.server_ref().get(hero).map(|it| (it.hat, it.cape)), Some((3, 2)));
            assert_eq!(sim.client_ref(client).get(copy).map(|it| (it.hat, it.gone)), Some((3, 7)));
        }
    });
}

#[test]
fn a_build_without_owner_fields_can_be_accepted() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(with_cape::game().accepts(schema(by_server::game())), seed);
        let client = sim.connect_with(by_server::game(), link);
        sim.settle();
        let hero = spawn_for(&mut sim, client, with_cape::Hero { hat: 1, cape: 2 });
        sim.settle();
        sim.assert_converged();
        assert_eq!(sim.client(client).get(hero.id().cast::<by_server::Hero>()).unwrap().hat, 1);
    });
}
