//! Forms of RPCs that must compile, among them the cures that the macros' errors advise.

#![deny(deprecated)]

use netcore::prelude::*;

#[derive(Replicate, Default)]
struct Player {
    ran: Vec<&'static str>,
}

impl Actor for Player {}

#[rpcs]
impl Player {
    #[rpc(server)]
    fn team_join(&mut self) {}

    #[rpc(server)]
    #[deprecated = "use `team_join`"]
    fn enlist(&mut self) {
        self.ran.push("enlist");
    }

    #[cfg_attr(all(), rpc(server, reliable))]
    #[cfg_attr(any(), rpc(client))]
    fn chosen(&mut self) {}

    #[cfg_attr(any(), rpc(server))]
    fn plain(&self) -> u8 {
        7
    }

    #[rpc(server, validate)]
    fn coerced(&mut self, _name: std::sync::Arc<String>, _bytes: [u8; 2], _count: u8) {
        self.ran.push("coerced");
    }

    fn coerced_validate(&self, name: &str, bytes: &[u8], count: &core::primitive::u8) -> bool {
        name.len() + bytes.len() == usize::from(*count)
    }
}

#[rpcs]
trait SecondBlock {
    #[cfg_attr(all(), cfg_attr(not(any()), rpc(server, reliable)))]
    fn wave(&mut self) -> u8 {
        1
    }
}

impl SecondBlock for Player {}

#[derive(Replicate, Default)]
struct PlayerTeam {}

#[rpcs]
impl PlayerTeam {
    #[rpc(server, params = JoinTeamParams)]
    fn join(&mut self, _seat: u8) {}
}

#[no_implicit_prelude]
mod bare {
    #[derive(::netcore::Replicate)]
    pub(super) struct Lamp<T: ::netcore::NetValue> {
        #[replicated]
        pub(super) colour: T,
    }

    #[::netcore::rpcs]
    impl<T: ::netcore::NetValue> Lamp<T> {
        #[rpc(server, reliable, validate, rate = 2, channel = "light")]
        fn dye(&mut self, colour: T) -> u8 {
            self.colour = colour;
            0
        }

        fn dye_validate(&self, _: &T) -> bool {
            true
        }
    }

    #[derive(::netcore::Replicate)]
    struct Switch {}

    #[::netcore::rpcs]
    impl Switch {
        #[rpc(server, validate)]
        fn flip(&mut self, _is_on: bool) {}
    }

    impl Switch {
        fn flip_validate(&self, is_on: &bool) -> bool {
            *is_on
        }
    }

    #[::netcore::rpcs]
    pub(super) trait Dim {
        #[rpc(server, reliable)]
        fn dim(&mut self, ctx: &mut ::netcore::Ctx<'_, Self>, level: u8) -> u8 {
            ctx.rpc().flicker();
            level
        }

        #[rpc(multicast)]
        fn flicker(&mut self) {}
    }
}

impl bare::Dim for Player {}

fn game() -> Game {
    let game = Game::new("forms").actor::<Player>();
    game.implements::<Player, dyn SecondBlock>().implements::<Player, dyn bare::Dim>()
}

#[test]
fn cfg_attr_decides_whether_a_method_is_an_rpc_and_with_which_options() {
    let schema = game().schema().to_string();
    assert!(schema.contains("chosen(), server, reliable"), "{schema}");
    assert!(schema.contains("SecondBlock::wave() -> u8, server, reliable"), "{schema}");
    assert!(!schema.contains("plain"), "{schema}");
    assert_eq!(Player::default().plain(), 7);
}

#[test]
fn only_the_callers_of_a_deprecated_rpc_are_warned() {
    let mut instance = GameInstance::standalone(game());
    let player = instance.world().spawn(Player::default());
    #[expect(deprecated, reason = "the sender has the attribute")]
    instance.world().rpc(player).enlist();
    assert_eq!(instance.world().get(player).unwrap().ran, ["enlist"]);
}

#[test]
fn a_validator_may_take_what_its_argument_coerces_to() {
    let mut instance = GameInstance::standalone(game());
    let world = instance.world();
    let player = world.spawn(Player::default());
    assert!(world.rpc(player).coerced(String::from("a").into(), [0; 2], 9).is_dropped());
    assert!(!world.rpc(player).coerced(String::from("a").into(), [0; 2], 3).is_dropped());
}

#[test]
fn a_parameter_struct_can_be_renamed() {
    assert_eq!(size_of_val(&PlayerTeamJoinParams {}), 0);
    assert_eq!(JoinTeamParams { seat: 3 }.seat, 3);
}

#[test]
fn generated_code_needs_no_prelude() {
    let mut instance = GameInstance::standalone(game());
    let player = instance.world().spawn(Player::default());
    assert_eq!(instance.world().rpc_as::<dyn bare::Dim>(player).dim(4).try_take(), Some(Ok(4)));
    assert_eq!(bare::Lamp { colour: 1_u8 }.colour, 1);
}
