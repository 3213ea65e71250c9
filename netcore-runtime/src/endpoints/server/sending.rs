//! The end of a server's frame: each connection gets its packets.

use std::time::Duration;

use super::Server;
use super::host::Host;
use super::prefetch::prefetched;
use crate::endpoints::inspection::{SendStep, Stopwatch};
use crate::endpoints::protocol::{Control, ServerStage, TravelStage};
use crate::replication::{Outlet, warn_of_unsent_call};
use crate::world::DisconnectReason;

impl Server {
    /// Sends the calls and the changes.
    pub fn send(&mut self, now: Duration, outlet: &mut dyn Outlet) {
        self.send_timed(now, outlet, None);
    }

    /// As [`Server::send`], and tells a stopwatch as each step ends.
    pub fn send_timed(
        &mut self,
        now: Duration,
        outlet: &mut dyn Outlet,
        mut stopwatch: Option<&mut dyn Stopwatch>,
    ) {
        let mut lap = |step| {
            if let Some(stopwatch) = &mut stopwatch {
                stopwatch.lap(step);
            }
        };
        if self.host.tokens.has_remote_guests {
            self.log_out_kicked_guests();
            for remote in self.remotes.values_mut() {
                remote.log_out_destroyed_guests(&mut self.host);
            }
        }
        self.host.replicator.begin(&mut self.host.world, now);
        if self.host.has_travellers {
            self.hold_calls_for_travellers();
        }
        if matches!(self.host.travel_stage, TravelStage::Leaving { deadline: Some(_), .. }) {
            self.host.world.warn_of_calls_behind_travel();
        }
        let is_recording = self.prepare_recordings();
        let Host { world, replicator, .. } = &mut self.host;
        #[cfg(feature = "rayon")]
        replicator.process_acks_in_parallel(
            self.remotes.values_mut().filter_map(|remote| remote.playing()),
        );
        for (_, remote) in prefetched(&mut self.remotes) {
            match &mut remote.stage {
                ServerStage::Playing(peer) => {
                    replicator.process_departures(world, peer, &mut remote.connection)
                }
                _ => remote.connection.detect_losses(now),
            }
        }
        lap(SendStep::Relevancy);
        replicator.capture(world);
        lap(SendStep::Capture);
        for (&id, remote) in prefetched(&mut self.remotes) {
            remote.room = None;
            let ServerStage::Playing(peer) = &mut remote.stage else {
                remote.tell_of_levels(world, replicator.tick, now);
                let room = outlet.room(id);
                let emit = &mut |packet: &[u8]| outlet.send(id, packet);
                remote.connection.start_sending(now, room, emit).finish();
                continue;
            };
            let has_controller =
                peer.observer.controllers.iter().all(|&controller| world.contains(controller));
            match replicator.prepare(world, peer, &mut remote.connection) {
                Ok(()) => {
                    if let Some(tick) = peer.take_resolved_notice() {
                        Control::Resolved { tick: tick.0 }.send(&mut remote.connection);
                    }
                    remote.tell_of_levels(world, replicator.tick, now);
                    remote.room = Some(outlet.room(id));
                }
                Err(reason) => remote.end(reason),
            }
            if !has_controller && !world.player_list().is_kicked(id) {
                remote
                    .end(DisconnectReason::Kicked("the player's controller was destroyed".into()));
            }
        }
        let recipients = prefetched(&mut self.remotes).filter_map(|(_, remote)| remote.recipient());
        replicator.write(world, recipients, outlet);
        for remote in self.remotes.values_mut() {
            warn_of_unsent_call(world, remote.build.as_deref(), &mut remote.connection);
        }
        if is_recording {
            self.feed_recordings();
        }
        self.host.replicator.finish(&mut self.host.world);

        // Kicks and notices wait until here, so that the calls that were made before still leave.
        self.send_travel_notices(now);
        self.end_kicked();
        self.close_ended(now);
        self.closing.retain(|&id, closing| {
            let room = outlet.room(id);
            let emit = &mut |datagram: &[u8]| outlet.send(id, datagram);
            let is_done = closing.send(&self.host.world, now, room, emit);
            if is_done {
                outlet.close(id, &closing.farewell);
            }
            !is_done
        });
    }
}
