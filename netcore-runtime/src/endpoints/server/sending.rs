//! The end of a server's frame: each connection gets its packets.

use std::time::Duration;

use super::Server;
use super::warming::warmed;
use crate::endpoints::host::{Host, Progress};
use crate::endpoints::inspection::{SendStep, Stopwatch};
use crate::endpoints::session::Stage;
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
        let mut lap = |step| stopwatch.iter_mut().for_each(|stopwatch| stopwatch.lap(step));
        if self.host.admission.has_remote_guests {
            self.sessions
                .values_mut()
                .for_each(|session| session.see_off_destroyed_guests(&mut self.host));
        }
        self.host.replicator.begin(&mut self.host.world, now);
        if self.host.has_travellers {
            self.hold_calls_for_travellers();
        }
        if matches!(self.host.progress, Progress::Leaving { deadline: Some(_), .. }) {
            self.host.world.warn_of_calls_behind_travel();
        }
        let is_recording = self.ready_taps();
        let Host { world, replicator, .. } = &mut self.host;
        #[cfg(feature = "rayon")]
        replicator
            .take_news_together(self.sessions.values_mut().filter_map(|session| session.playing()));
        for (_, session) in warmed(&mut self.sessions) {
            match &mut session.stage {
                Stage::Playing(peer) => replicator.take_leave(world, peer, &mut session.connection),
                _ => session.connection.detect_losses(now),
            }
        }
        lap(SendStep::Relevancy);
        replicator.capture(world);
        lap(SendStep::Capture);
        for (&id, session) in warmed(&mut self.sessions) {
            session.room = None;
            let Stage::Playing(peer) = &mut session.stage else {
                let room = outlet.room(id);
                let emit = &mut |packet: &[u8]| outlet.send(id, packet);
                session.connection.start_sending(now, room, emit).finish();
                continue;
            };
            let has_controller =
                peer.observer.controllers.iter().all(|&controller| world.contains(controller));
            match replicator.prepare(world, peer, &mut session.connection) {
                Ok(()) => session.room = Some(outlet.room(id)),
                Err(reason) => session.end(reason),
            }
            if !has_controller && !world.player_list().is_kicked(id) {
                session
                    .end(DisconnectReason::Kicked("the player's controller was destroyed".into()));
            }
        }
        let recipients = warmed(&mut self.sessions).filter_map(|(_, session)| session.recipient());
        replicator.write(world, recipients, outlet);
        for session in self.sessions.values_mut() {
            warn_of_unsent_call(world, &mut session.connection);
        }
        if is_recording {
            self.feed_taps();
        }
        self.host.replicator.finish(&mut self.host.world);

        // Kicks and notices wait until here, so that the calls that were made before still leave.
        self.give_notices(now);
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
