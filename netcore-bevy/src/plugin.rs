//! The plugin, and its places in the schedule.

use bevy_app::{App, Last, MainScheduleOrder, Plugin, PostUpdate, PreUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_transform::TransformSystems;

use crate::entities::NetEntities;
use crate::mirror::{Axes, Types, mirror, note_displacement};
use crate::replicated::{AfterTicks, OutsideTicks, Simulate, SimulatedTick, mark_locally_owned};
use crate::status::{NetState, NetStatus};
use crate::{frame, messages};

/// Runs the app's [instance](crate::Instances), replicates components, and keeps an entity for each
/// actor and subobject. It needs Bevy's `TimePlugin`, which `DefaultPlugins` and `MinimalPlugins` have.
#[derive(Debug, Clone)]
#[must_use]
pub struct NetPlugin {
    tick_schedule: InternedScheduleLabel,
    axes: Axes,
}

/// The plugin's systems, in the order of a frame.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NetSystems {
    /// In `PreUpdate`: applies what has arrived, and runs its notifies and RPCs.
    Receive,
    /// In `PostUpdate`, or where [`NetPlugin::tick_in`] says: takes the changes to components,
    /// ticks the actors by `Time`'s delta, and runs interpolation and prediction.
    Tick,
    /// After `Receive`, after `Tick`, and in any case in `PostUpdate` before transforms propagate:
    /// brings the entities up to date, and writes the messages.
    Mirror,
    /// In `PostUpdate`: sends the frame's calls and changes.
    Send,
}

/// Comes after `Last`, where a window that closes writes its `AppExit`.
#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
struct Closing;

impl NetPlugin {
    /// Ticks once a frame, in `PostUpdate`, and takes locations as they are.
    pub fn new() -> Self {
        Self { tick_schedule: PostUpdate.intern(), axes: Axes::AsBevy }
    }

    /// Ticks in another schedule, such as `FixedPostUpdate` for a server with a fixed step. On a
    /// machine that draws, actors would then move in those steps too.
    pub fn tick_in(self, schedule: impl ScheduleLabel) -> Self {
        Self { tick_schedule: schedule.intern(), ..self }
    }

    /// For a 3D game in which `z` is up, as it is for [`Character`](netcore::Character): the game's
    /// `(x, y, z)` is drawn at Bevy's `(x, z, -y)`.
    pub fn z_up(self) -> Self {
        Self { axes: Axes::ZUp, ..self }
    }
}

impl Default for NetPlugin {
    fn default() -> Self {
        Self::new()
    }
}

impl Plugin for NetPlugin {
    fn build(&self, app: &mut App) {
        use NetSystems::{Mirror, Receive, Send, Tick};

        messages::register(app);
        app.init_resource::<NetEntities>()
            .init_resource::<NetStatus>()
            .init_resource::<Types>()
            .init_resource::<OutsideTicks>()
            .init_resource::<AfterTicks>()
            .init_resource::<SimulatedTick>()
            .init_schedule(Simulate)
            .insert_resource(self.axes)
            .add_observer(note_displacement)
            .add_observer(mark_locally_owned)
            .add_systems(PreUpdate, frame::receive.in_set(Receive))
            .add_systems(self.tick_schedule, frame::tick.in_set(Tick))
            .add_systems(PostUpdate, frame::send.in_set(Send))
            .add_systems(Closing, frame::close_on_exit)
            .configure_sets(PostUpdate, Mirror.before(TransformSystems::Propagate));

        let usual = [PreUpdate.intern(), PostUpdate.intern()];
        let other = Some(self.tick_schedule).filter(|schedule| !usual.contains(schedule));
        for schedule in usual.into_iter().chain(other) {
            app.configure_sets(schedule, (Receive, Tick, Mirror, Send).chain())
                .add_systems(schedule, mirror.in_set(Mirror));
        }
        if self.tick_schedule != PostUpdate.intern() {
            app.add_systems(PostUpdate, frame::store.in_set(Tick));
        }
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, Closing);
        NetState::add_to(app);
    }

    fn finish(&self, app: &mut App) {
        if !NetState::add_to(app) {
            NetState::warn_if_used(app);
        }
    }
}
