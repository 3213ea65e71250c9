//! Sends both ends of a subobject's move in one payload.
//!
//! Actors' records are lost and reordered apart from each other. If the old actor's came alone, the
//! client would end the subobject. If the new actor's came alone, the old one would lose it without
//! its other changes, which is no state that the server had. So until the client has confirmed the
//! move, the two are a *bundle*: whenever one of them has a record to send, all of them send one, in
//! the same packet or the same transfer. Further moves join bundles together.

use std::collections::BTreeMap;

use super::context::PeerContext;
use super::{Peer, Transfer};
use crate::replication::server::encoding::{MAX_RECORD_BITS, UpdateSource};
use crate::replication::server::outgoing::write_together;
use crate::replication::server::shadow::{PartMove, Shadows};
use crate::replication::server::tracking::{ActorPhase, TrackedActors};
use crate::wire::{BitWriter, NetId, SendTime, Slot, Tick};

/// A subobject has left an actor, and the client is not known to have heard.
#[derive(Debug)]
struct Departure {
    to: Slot,
    tick: Tick,
}

/// The records of a bundle that fits a packet.
#[derive(Debug)]
pub(crate) struct EncodedBundle {
    pub(crate) actors: Vec<Slot>,
    pub(crate) records: BitWriter,
}

#[derive(Debug, Default)]
pub(crate) struct Bundles {
    /// By the actor and the subobject that has left it.
    departures: BTreeMap<(Slot, NetId), Departure>,
    /// The actors of each bundle as of the last send, ascending.
    members: Vec<Vec<Slot>>,
    /// What is to be written in the present send.
    pub(crate) encoded: Vec<EncodedBundle>,
}

impl Bundles {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.departures.is_empty()
    }

    /// Drops the departures that the client has confirmed, and joins the actors of the others.
    fn regroup(&mut self, actors: &TrackedActors, shadows: &Shadows) -> Vec<Vec<Slot>> {
        self.departures.retain(|&(from, _), &mut Departure { to, tick }| {
            // A frozen copy gets no record, so only the new actor's can confirm the move.
            let is_frozen = actors.get(from).is_some_and(|it| it.phase() == ActorPhase::Frozen);
            match is_frozen {
                true => gets_records(actors, to) && is_unconfirmed(actors, to, tick),
                false => is_unconfirmed(actors, from, tick),
            }
        });
        // All that have left one actor go together, also if that is frozen: the client may still
        // have one of them below another.
        let mut hubs = BTreeMap::<Slot, Slot>::new();
        let mut neighbours = BTreeMap::<Slot, Vec<Slot>>::new();
        for (&(from, part), departure) in &self.departures {
            // The subobject may have gone on, by way of actors that the client does not have.
            let shadow = shadows.get(part.slot()).filter(|shadow| shadow.id == part);
            let present = shadow.and_then(|shadow| shadow.extras()?.actor);
            let places = [from, departure.to].into_iter().chain(present);
            for actor in places.filter(|&actor| gets_records(actors, actor)) {
                let hub = *hubs.entry(from).or_insert(actor);
                if actor != hub {
                    neighbours.entry(hub).or_default().push(actor);
                    neighbours.entry(actor).or_default().push(hub);
                }
            }
        }
        let mut bundles = Vec::new();
        while let Some((first, mut next)) = neighbours.pop_first() {
            let mut bundle = vec![first];
            while let Some(actor) = next.pop() {
                if let Some(further) = neighbours.remove(&actor) {
                    bundle.push(actor);
                    next.extend(further);
                }
            }
            bundle.sort_unstable();
            bundles.push(bundle);
        }
        bundles
    }
}

/// Whether the client has the actor, and may lack its record of `tick`.
fn is_unconfirmed(actors: &TrackedActors, actor: Slot, tick: Tick) -> bool {
    match actors.get(actor) {
        Some(tracked) => tracked.acked_by(actors.resolved) < tick,
        None => actors.in_step.contains(actor) && actors.resolved < tick,
    }
}

fn gets_records(actors: &TrackedActors, actor: Slot) -> bool {
    match actors.get(actor) {
        Some(tracked) => tracked.phase().is_sending() || tracked.phase() == ActorPhase::Asleep,
        None => actors.in_step.contains(actor),
    }
}

impl Peer {
    /// The actor, and those of its bundle that can have a record of `tick`.
    pub(super) fn bundle_of(&self, actor: Slot, tick: Tick) -> Vec<Slot> {
        let mut bundles = self.bundles.members.iter();
        let Some(bundle) = bundles.find(|bundle| bundle.binary_search(&actor).is_ok()) else {
            return vec![actor];
        };
        let has_record = |&member: &Slot| {
            self.actors.get(member).is_some_and(|tracked| tracked.since <= tick)
                && gets_records(&self.actors, member)
        };
        bundle.iter().copied().filter(has_record).collect()
    }
}

impl PeerContext<'_> {
    /// Brings the bundles up to date with this send's `moves`, and encodes those that are due. Call it
    /// when every actor has the phase that it is sent in.
    #[inline]
    pub(crate) fn prepare_bundles(&mut self, moves: &[PartMove]) {
        for &PartMove { part, from, to } in moves {
            if self.peer.actors.contains(from) {
                self.peer
                    .bundles
                    .departures
                    .insert((from, part), Departure { to, tick: self.tick });
            }
        }
        if !self.peer.bundles.is_empty() {
            self.renew_bundles();
        }
    }

    fn renew_bundles(&mut self) {
        let bundles = self.peer.bundles.regroup(&self.peer.actors, self.shadows);
        let former = std::mem::take(&mut self.peer.bundles.members).concat();
        for &actor in &former {
            if let Some(tracked) = self.peer.actors.get_mut(actor) {
                tracked.extras_mut().is_bundled = false;
            }
        }
        for bundle in bundles {
            self.set_bundled(&bundle, true);
            if self.send_if_due(&bundle) {
                self.peer.bundles.members.push(bundle);
            } else {
                self.set_bundled(&bundle, false);
            }
        }
        for actor in former {
            if self.peer.actors.get(actor).is_some_and(|it| it.phase() == ActorPhase::Live) {
                self.peer.actors.advance(actor, self.tick);
            }
        }
    }

    fn set_bundled(&mut self, bundle: &[Slot], is_bundled: bool) {
        for &actor in bundle {
            if let Some(tracked) = self.track(actor) {
                tracked.extras_mut().is_bundled = is_bundled;
            }
        }
    }

    /// False if the bundle is too large even for a transfer, so that its actors must go one by one.
    fn send_if_due(&mut self, bundle: &[Slot]) -> bool {
        let actors = &self.peer.actors;
        let members = || bundle.iter().filter_map(|&actor| Some((actor, actors.get(actor)?)));
        let is_due = members().any(|(actor, tracked)| {
            actors.is_due(actor)
                || (tracked.phase().is_sending() && self.shadows[actor].version == self.tick)
        });
        // A removal does not wait for its actor's transfers, so nothing counts those down.
        let is_in_transfer = members().any(|(_, tracked)| {
            tracked.extras().transfers > 0 && !matches!(tracked.phase(), ActorPhase::Removing(_))
        });
        if !is_due || is_in_transfer {
            return true;
        }
        for &actor in bundle {
            self.wake(actor);
            self.peer.actors.mark_behind(actor);
        }
        let records = self.encode_together(bundle, self.tick);
        if records.len() <= MAX_RECORD_BITS {
            self.peer.bundles.encoded.push(EncodedBundle { actors: bundle.to_vec(), records });
        } else if records.len() / 8 >= self.connection.max_transfer {
            return false;
        } else if self.connection.wants_transfer() {
            self.transfer_together(bundle, &records, self.tick);
            for &actor in bundle {
                self.peer.actors.clear_due(actor);
            }
        }
        true
    }

    fn source(&self, tick: Tick) -> UpdateSource<'_> {
        let time = SendTime::at(self.world.elapsed());
        let build = self.peer.build.as_deref();
        UpdateSource { schema: self.world.schema(), shadows: self.shadows, tick, time, build }
    }

    /// The sections with the records of tracked actors, which ascend. The shadows are those of `tick`.
    pub(super) fn encode_together(&self, actors: &[Slot], tick: Tick) -> BitWriter {
        let tracked = |&actor: &Slot| Some((actor, self.peer.actors.get(actor)?));
        write_together(&self.source(tick), &actors.iter().filter_map(tracked).collect::<Vec<_>>())
    }

    /// Queues what `encode_together` has returned as one transfer.
    pub(super) fn transfer_together(&mut self, actors: &[Slot], records: &BitWriter, tick: Tick) {
        let header = self.source(tick).header();
        let mut payload = BitWriter::default();
        header.write(&mut payload);
        payload.append(records);
        let end = self.connection.queue_transfer(&payload);
        let mut uncounted = records.len() / 8;
        for &actor in actors {
            let Some(tracked) = self.peer.actors.get_mut(actor) else { continue };
            let is_further = tracked.extras().transfers > 0;
            let surplus = if is_further { std::mem::take(&mut uncounted) } else { 0 };
            tracked.extras_mut().transfers += 1;
            tracked.extras_mut().shares_transfer |= actors.len() > 1;
            tracked.note_sent(tick, self.now.into());
            self.peer.surplus += surplus;
            self.peer.transfers.push_back(Transfer { end, actor, tick, surplus });
        }
    }
}
