//! All that the game knows of the network.

use std::time::{Duration, UNIX_EPOCH};

use bevy::prelude::*;
use lightyear::prelude::*;
use serde::{Deserialize, Serialize};

use crate::pitch::{Heading, KICK_OFF, Keys, start_of};

#[derive(Component, Serialize, Deserialize)]
pub(crate) struct Ball;

#[derive(Component, Serialize, Deserialize, Default)]
#[require(Heading)]
pub(crate) struct Player {
    pub(crate) goals: u32,
}

#[derive(Serialize, Deserialize)]
struct Steer(Vec2);

struct Controls;

pub(crate) fn plugin(app: &mut App) {
    let tick_duration = Duration::from_secs(1) / 60;
    app.add_plugins(client::ClientPlugins { tick_duration })
        .add_plugins(server::ServerPlugins { tick_duration })
        .insert_resource(ReplicationMetadata::new(tick_duration))
        .add_systems(Startup, open)
        .add_systems(Update, (send_keys, steer))
        .add_observer(join);
    app.component::<Ball>().replicate();
    app.component::<Player>().replicate();
    let lerp = TransformLinearInterpolation::lerp;
    app.component::<Transform>().replicate().add_interpolation_with(lerp);
    app.register_message::<Steer>().add_direction(NetworkDirection::ClientToServer);
    let mode = ChannelMode::SequencedUnreliable;
    app.add_channel::<Controls>(ChannelSettings { mode, ..default() })
        .add_direction(NetworkDirection::ClientToServer);
}

fn open(mut commands: Commands) -> Result {
    let entity = if let Some(address) = std::env::args().nth(1) {
        let authentication = Authentication::Manual {
            server_addr: address.parse()?,
            client_id: UNIX_EPOCH.elapsed()?.as_millis() as u64,
            private_key: default(),
            protocol_id: 0,
        };
        let client = client::NetcodeClient::new(authentication, default())?;
        let socket = (UdpIo::default(), LocalAddr("0.0.0.0:0".parse()?));
        commands.spawn((client, socket, ReplicationReceiver)).id()
    } else {
        let socket = (server::ServerUdpIo::default(), LocalAddr("127.0.0.1:7777".parse()?));
        let server = commands.spawn((server::NetcodeServer::new(default()), socket)).id();
        commands.trigger(server::Start { entity: server });
        commands.spawn((replicated(), Ball, KICK_OFF));
        commands.spawn((Client::default(), LinkOf { server })).id()
    };
    commands.trigger(Connect { entity });
    Ok(())
}

fn replicated() -> impl Bundle {
    (Replicate::to_clients(NetworkTarget::All), InterpolationTarget::to_clients(NetworkTarget::All))
}

fn join(
    link: On<Add, Connected>,
    remotes: Query<(), With<LinkOf>>,
    others: Query<&Player>,
    mut commands: Commands,
) {
    if remotes.contains(link.entity) {
        commands.entity(link.entity).insert(ReplicationSender);
        let control = ControlledBy { owner: link.entity, lifetime: default() };
        commands.spawn((replicated(), control, Player::default(), start_of(others.count())));
    }
}

fn send_keys(keys: Keys, mut sender: Single<&mut MessageSender<Steer>, With<Client>>) {
    sender.send::<Controls>(Steer(keys.heading()));
}

fn steer(
    pawns: Query<(&ControlledBy, &mut Heading)>,
    mut links: Query<&mut MessageReceiver<Steer>>,
) {
    for (control, mut heading) in pawns {
        if let Ok(mut link) = links.get_mut(control.owner)
            && let Some(steer) = link.receive().last()
        {
            heading.0 = steer.0;
        }
    }
}
