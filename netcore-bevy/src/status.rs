//! The state and the run conditions. Bevy lets none of them read the instance, so they read a summary of it.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_state::app::{AppExtStates, StatesPlugin};
use bevy_state::state::{NextState, OnEnter, OnExit, State, States};
use netcore::{GameInstance, NetMode};

use crate::instance::Running;

/// The connection's state, for `OnEnter`, `in_state` and the like. It needs Bevy's `StatesPlugin`, which
/// `DefaultPlugins` has. The plugin sets it, and setting it yourself changes no connection.
#[derive(States, Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum NetState {
    /// The app has no instance.
    #[default]
    Offline,
    /// This machine makes the rules, as a server or standalone.
    Hosting,
    /// A client that is on its way to a server.
    Connecting,
    /// A client that has joined.
    Connected,
    /// A client that has lost its server, or could not reach it.
    Disconnected,
}

impl NetState {
    const ALL: [Self; 5] =
        [Self::Offline, Self::Hosting, Self::Connecting, Self::Connected, Self::Disconnected];

    fn of(instance: &GameInstance) -> Self {
        if instance.world_ref().is_server() {
            Self::Hosting
        } else if instance.is_connected() {
            Self::Connected
        } else if instance.disconnect_reason().is_some() {
            Self::Disconnected
        } else {
            Self::Connecting
        }
    }

    /// Adds the state, once the app has Bevy's plugin for states. Returns whether it is there.
    pub(crate) fn add_to(app: &mut App) -> bool {
        let has_states = app.is_plugin_added::<StatesPlugin>();
        if has_states && !app.world().contains_resource::<State<Self>>() {
            app.init_state::<Self>();
        }
        has_states
    }

    pub(crate) fn warn_if_used(app: &App) {
        let has_systems = |&state: &Self| {
            app.get_schedule(OnEnter(state)).or(app.get_schedule(OnExit(state))).is_some()
        };
        if Self::ALL.iter().any(has_systems) {
            tracing::warn!("`NetState` never changes in this app: add Bevy's `StatesPlugin`");
        }
    }
}

/// Brings the status and the state up to date with the instance.
pub(crate) fn update(world: &mut World) {
    let Some(mut running) = world.get_non_send_mut::<Running>() else { return };
    let status = NetStatus::of(&running.instance);
    let state = NetState::of(&running.instance);
    if running.state.replace(state) != Some(state)
        && let Some(mut next) = world.get_resource_mut::<NextState<NetState>>()
    {
        next.set(state);
    }
    world.resource_mut::<NetStatus>().set_if_neq(status);
}

/// What the instance was when the plugin last looked: at its insertion, or in
/// [`NetSystems::Mirror`](crate::NetSystems::Mirror). It counts as changed only when it differs.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct NetStatus {
    /// `None` without an instance.
    pub net_mode: Option<NetMode>,
    /// As [`GameInstance::is_connected`].
    pub is_connected: bool,
}

impl NetStatus {
    pub(crate) fn of(instance: &GameInstance) -> Self {
        Self {
            net_mode: Some(instance.world_ref().net_mode()),
            is_connected: instance.is_connected(),
        }
    }
}

/// A run condition: this machine makes the rules, as a server or standalone.
pub fn is_server(status: Res<NetStatus>) -> bool {
    status.net_mode.is_some_and(|mode| mode != NetMode::Client)
}

/// A run condition: this machine is a client, whether it has joined or not.
pub fn is_client(status: Res<NetStatus>) -> bool {
    status.net_mode == Some(NetMode::Client)
}

/// A run condition: this machine is a client that has joined, and has not lost its server since.
pub fn is_connected(status: Res<NetStatus>) -> bool {
    status.is_connected
}
