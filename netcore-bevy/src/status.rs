//! Run conditions. Bevy lets none of them read the instance, so they read a summary of it.

use bevy_ecs::prelude::*;
use netcore::{GameInstance, NetMode};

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
