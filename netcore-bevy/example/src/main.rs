//! Players who push a ball into either goal, with the arrow keys. Avian runs the physics on the server.
//!
//! With no argument it hosts on this machine alone, and logs the URL that others join by. The
//! argument is such a URL, or `/?listen` to host for the whole network.

mod drawing;
mod game;
mod physics;
mod pitch;

use bevy::prelude::*;
use netcore_bevy::prelude::*;

fn main() -> AppExit {
    let window = Window { title: "Pitch".into(), resolution: (760, 460).into(), ..default() };
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins((game::plugin, physics::plugin, drawing::plugin))
        .add_systems(OnEnter(NetState::Hosting), invite)
        .add_systems(Update, leave)
        .run()
}

fn invite(net: Net) {
    if let Some(url) = net.join_url() {
        info!("join with: cargo run -p netcore-bevy-example -- '{url}'");
    }
}

fn leave(mut losses: MessageReader<Disconnected>, mut exits: MessageWriter<AppExit>) {
    for lost in losses.read() {
        error!("{}", lost.reason);
        exits.write(AppExit::error());
    }
}
