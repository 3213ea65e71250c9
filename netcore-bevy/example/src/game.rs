//! All that the game knows of the network.

use bevy::prelude::*;
use netcore::{Game, GameInstance};
use netcore_bevy::prelude::*;

use crate::pitch::{Heading, KICK_OFF, Keys, start_of};

#[derive(Component, NetComponent)]
pub(crate) struct Ball;

#[derive(Component, NetComponent, Default)]
#[require(Heading)]
pub(crate) struct Player {
    pub(crate) goals: u32,
}

#[derive(NetEvent)]
#[rpc(server)]
struct Steer(Vec2);

pub(crate) fn plugin(app: &mut App) {
    let url = std::env::args().nth(1).unwrap_or("/?listen=127.0.0.1:7777".into());
    let instance = GameInstance::open(Game::new("pitch").components(), &url);
    app.add_plugins(NetPlugin::new())
        .insert_instance(instance.expect("the game cannot start"))
        .add_systems(OnEnter(NetState::Hosting), kick_off)
        .add_systems(Update, send_keys.run_if(is_server.or_else(is_connected)))
        .add_observer(join)
        .add_observer(steer);
}

fn kick_off(mut commands: Commands) {
    commands.spawn((Replicated, Ball, KICK_OFF));
}

fn join(player: On<Insert, NetPlayer>, others: Query<&Player>, mut commands: Commands) {
    let start = start_of(others.count());
    commands.spawn((Replicated, PawnOf(player.entity), Player::default(), start));
}

fn send_keys(keys: Keys, mut commands: Commands) {
    commands.rpc(Steer(keys.heading()));
}

fn steer(steer: On<Rpc<Steer>>, mut pawns: Query<(&PawnOf, &mut Heading)>) {
    for (_, mut heading) in pawns.iter_mut().filter(|(of, _)| steer.sender == Some(of.0)) {
        heading.0 = steer.0;
    }
}
