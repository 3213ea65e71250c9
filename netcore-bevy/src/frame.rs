//! The parts of an instance's frame, as systems.

use bevy_app::AppExit;
use bevy_ecs::prelude::*;
use bevy_time::Time;

use crate::instance::Instances;
use crate::net::Net;

pub(crate) fn receive(mut net: Net) {
    net.instance().receive();
}

pub(crate) fn tick(mut net: Net, time: Res<Time>) {
    net.instance().update(time.delta());
}

pub(crate) fn send(mut net: Net) {
    net.instance().send();
}

pub(crate) fn close_on_exit(mut exits: MessageReader<AppExit>, mut commands: Commands) {
    if exits.read().count() > 0 {
        commands.remove_instance();
    }
}
