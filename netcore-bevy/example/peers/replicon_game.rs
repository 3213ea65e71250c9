//! All that the game knows of the network.

use std::net::UdpSocket;
use std::time::UNIX_EPOCH;

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon_renet::netcode::*;
use bevy_replicon_renet::renet::ConnectionConfig;
use bevy_replicon_renet::{RenetChannelsExt, RenetClient, RenetServer, RepliconRenetPlugins};
use serde::{Deserialize, Serialize};

use crate::pitch::{Heading, KICK_OFF, Keys, start_of};

#[derive(Component, Serialize, Deserialize)]
pub(crate) struct Ball;

#[derive(Component, Serialize, Deserialize, Default)]
#[require(Heading)]
pub(crate) struct Player {
    pub(crate) goals: u32,
}

#[derive(Component)]
struct PawnOf(ClientId);

#[derive(Event, Serialize, Deserialize)]
struct Steer(Vec2);

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((RepliconPlugins, RepliconRenetPlugins))
        .replicate::<Ball>()
        .replicate::<Player>()
        .replicate::<Transform>()
        .add_client_event::<Steer>(Channel::Unreliable)
        .add_systems(Startup, open)
        .add_systems(OnEnter(ServerState::Running), kick_off)
        .add_systems(Update, send_keys)
        .add_observer(join)
        .add_observer(leave)
        .add_observer(steer);
}

fn open(channels: Res<RepliconChannels>, mut commands: Commands) -> Result {
    let config = ConnectionConfig {
        server_channels_config: channels.server_configs(),
        client_channels_config: channels.client_configs(),
        ..default()
    };
    let now = UNIX_EPOCH.elapsed()?;
    if let Some(address) = std::env::args().nth(1) {
        let authentication = ClientAuthentication::Unsecure {
            protocol_id: 0,
            client_id: now.as_millis() as u64,
            server_addr: address.parse()?,
            user_data: None,
        };
        let socket = UdpSocket::bind("0.0.0.0:0")?;
        commands.insert_resource(NetcodeClientTransport::new(now, authentication, socket)?);
        commands.insert_resource(RenetClient::new(config));
    } else {
        let server = ServerConfig {
            current_time: now,
            max_clients: 64,
            protocol_id: 0,
            public_addresses: Vec::new(),
            authentication: ServerAuthentication::Unsecure,
        };
        let socket = UdpSocket::bind("127.0.0.1:7777")?;
        commands.insert_resource(NetcodeServerTransport::new(server, socket)?);
        commands.insert_resource(RenetServer::new(config));
    }
    Ok(())
}

fn kick_off(mut commands: Commands) {
    commands.spawn((Replicated, Ball, KICK_OFF));
    commands.spawn((Replicated, PawnOf(ClientId::Server), Player::default(), start_of(0)));
}

fn join(client: On<Add, AuthorizedClient>, others: Query<&Player>, mut commands: Commands) {
    let start = start_of(others.count());
    commands.spawn((Replicated, PawnOf(client.entity.into()), Player::default(), start));
}

fn leave(
    gone: On<Remove, ConnectedClient>,
    pawns: Query<(Entity, &PawnOf)>,
    mut commands: Commands,
) {
    for (pawn, _) in pawns.iter().filter(|(_, of)| of.0 == gone.entity.into()) {
        commands.entity(pawn).despawn();
    }
}

fn send_keys(keys: Keys, mut commands: Commands) {
    commands.client_trigger(Steer(keys.heading()));
}

fn steer(steer: On<FromClient<Steer>>, mut pawns: Query<(&PawnOf, &mut Heading)>) {
    for (_, mut heading) in pawns.iter_mut().filter(|(of, _)| steer.client_id == of.0) {
        heading.0 = steer.0;
    }
}
