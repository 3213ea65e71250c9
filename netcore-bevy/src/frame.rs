//! The parts of an instance's frame, as systems.

use bevy_app::AppExit;
use bevy_ecs::prelude::*;
use bevy_time::Time;

use crate::instance::{Instances, Running};
use crate::net::Net;
use crate::replicated::AfterTicks;
use crate::write_back::Writers;

pub(crate) fn receive(mut net: Net) {
    net.instance().receive();
}

/// Copies what the app has changed into netcore's world.
pub(crate) fn store(world: &mut World) {
    Running::run_pass(world, |columns, pass| {
        let written = columns.written_by_others(pass);
        Writers::run(pass);
        columns.store_changes(pass);
        for id in written {
            columns.note_stale(pass, id);
        }
        pass.as_own(|pass| columns.load(pass));
    });
}

pub(crate) fn tick(world: &mut World) {
    // No system may come between the two, as what the update loads would undo its writes.
    store(world);
    let Some(mut running) = world.remove_non_send::<Running>() else { return };
    let dt = world.resource::<Time>().delta();
    let has_ticked;
    (running.replication, has_ticked) =
        running.lender.update(world, running.replication, &mut running.instance, dt);
    world.insert_non_send(running);

    Running::run_pass(world, |columns, pass| {
        columns.note_update(pass);
        pass.as_own(|pass| columns.load(pass));
        if has_ticked {
            Writers::run(pass);
            columns.store_changes_of_ticks(pass);
            pass.as_own(|pass| columns.load(pass));
        }
    });
    if has_ticked {
        AfterTicks::apply(world);
    }
}

pub(crate) fn send(mut running: If<NonSendMut<Running>>) {
    running.instance.send();
    running.replication.note_send();
}

pub(crate) fn close_on_exit(mut exits: MessageReader<AppExit>, mut commands: Commands) {
    if exits.read().count() > 0 {
        commands.remove_instance();
    }
}
