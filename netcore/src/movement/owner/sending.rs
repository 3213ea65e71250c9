//! What an owner sends at the end of a frame. Times are in microseconds of its game time.
//!
//! A new value goes at once, in an unreliable call. Once the field rests, its last value is *committed*:
//! it goes again, in a reliable call. One commit is under way at a time, so a bad link skips values and
//! queues none.

use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{CallSize, Response, World, unreplicated_state};

use super::channel::{Batch, FieldValues, MAX_FIELDS, OwnerChannel, REPEATS};
use super::client::ClientSide;
use super::grant::Grant;
use super::outgoing::Outgoing;
use super::rules::pack_field;

/// A client with shorter frames skips some.
const SHORTEST_INTERVAL: u64 = 15_000;
/// A field that never rests is committed this often, in case the budget drops all unreliable calls.
const COMMIT_EVERY: u64 = 1_000_000;
/// An unreliable call fits a packet, and a larger value is only committed.
const SUBMIT_BYTES: usize = 1024;
/// A commit holds up the game's reliable calls, so it takes no further value past this size.
const COMMIT_BYTES: usize = 16 << 10;
/// The interval that the server is told moves by this share of each new one, so a hitch counts little.
const INTERVAL_WEIGHT: f64 = 0.1;
const LONGEST_INTERVAL: u64 = 250_000;

#[derive(Default)]
pub(super) struct Sender {
    last_frame: u64,
    /// When the fields were last sampled. It grows even while the game is paused.
    sampled: u64,
    interval: Option<f64>,
    /// The commit that is under way, and the grants in it.
    commit: Option<(Response<bool>, Vec<NetRef<Grant>>)>,
}

/// The fields of one call.
#[derive(Default)]
struct Load {
    fields: Vec<FieldValues>,
    size: CallSize,
}

impl Load {
    fn has_room(&self, world: &World, size: CallSize, most_bytes: usize) -> bool {
        let total = self.size + size;
        self.fields.len() < MAX_FIELDS && total.bytes <= most_bytes && total.fits(world)
    }

    fn add(&mut self, values: FieldValues, size: CallSize) {
        self.fields.push(values);
        self.size = self.size + size;
    }
}

pub(super) fn has_values(world: &World) -> bool {
    let has_values = |(_, grant): (_, &Grant)| {
        let outgoing = grant.client.as_ref().and_then(|client| client.outgoing.as_ref());
        outgoing.is_some_and(Outgoing::has_values)
    };
    let channel = OwnerChannel::of_client(world).and_then(|channel| world.get(channel));
    channel.is_some_and(|it| it.sender.commit.is_some() || world.iter::<Grant>().any(has_values))
}

pub(super) fn send_values(world: &mut World) {
    let grants = Grant::all(world, |grant| grant.client.is_some());
    for &this in &grants {
        Grant::with(world, this, |grant, world| {
            if let Some(client) = &mut grant.client {
                note_write(world, client);
            }
        });
    }
    let Some(channel) = OwnerChannel::of_client(world) else { return };
    let Some(state) = unreplicated_state(world, channel) else { return };
    let mut sender = std::mem::take(&mut state.sender);
    sender.send(world, channel, &grants);
    if let Some(state) = unreplicated_state(world, channel) {
        state.sender = sender;
    }
}

fn note_write(world: &mut World, client: &mut ClientSide) {
    let field = client.field;
    let Some(outgoing) = client.outgoing.as_mut().filter(|_| field.is_marked(world)) else {
        return;
    };
    match pack_field(world, field).map(|packed| packed.map(|value| outgoing.note_value(value))) {
        Some(Ok(true)) => field.report_change(world),
        Some(Ok(false)) | None => {}
        Some(Err(error)) => {
            field.warn(world, "unsendable", format_args!("is not sent to the server, as {error}"));
        }
    }
    client.draw(world, 0.0);
}

fn outgoing_of(world: &mut World, grant: NetRef<Grant>) -> Option<&mut Outgoing> {
    unreplicated_state(world, grant)?.client.as_mut()?.outgoing.as_mut()
}

/// The newest `count` values of a grant's field.
fn values_of(
    world: &World,
    grant: NetRef<Grant>,
    count: usize,
    now: u64,
) -> Option<(FieldValues, CallSize)> {
    let client = world.get(grant)?.client.as_ref()?;
    let (values, size) = client.outgoing.as_ref()?.newest(count, now);
    Some((FieldValues { grant, revision: client.revision, values }, size))
}

impl Sender {
    fn send(&mut self, world: &mut World, channel: NetRef<OwnerChannel>, grants: &[NetRef<Grant>]) {
        self.settle_commit(world);
        let before = self.sampled;
        if !self.start_interval(world) {
            return;
        }
        let now = self.sampled;
        let mut load = Load::default();
        let mut to_commit = Vec::new();
        for &grant in grants {
            let Some(outgoing) = outgoing_of(world, grant) else { continue };
            let is_new = outgoing.sample(before, now);
            let Some(since) = outgoing.uncommitted_since else { continue };
            let values = is_new.then(|| values_of(world, grant, REPEATS, now)).flatten();
            let values =
                values.filter(|(_, size)| Load::default().has_room(world, *size, SUBMIT_BYTES));
            if values.is_none() || now - since.min(now) >= COMMIT_EVERY {
                to_commit.push((since, grant));
            }
            if let Some((values, size)) = values {
                if !load.has_room(world, size, SUBMIT_BYTES) {
                    world.rpc(channel).submit(self.batch(std::mem::take(&mut load)));
                }
                load.add(values, size);
            }
        }
        if !load.fields.is_empty() {
            world.rpc(channel).submit(self.batch(load));
        }
        if self.commit.is_none() && !to_commit.is_empty() {
            to_commit.sort_by_key(|(since, _)| *since);
            self.commit(world, channel, to_commit.into_iter().map(|(_, grant)| grant));
        }
    }

    /// Returns whether the fields are to be sampled in this frame.
    fn start_interval(&mut self, world: &World) -> bool {
        let now = u64::try_from(world.elapsed().as_micros()).unwrap_or(u64::MAX / 2);
        let frame = now.saturating_sub(std::mem::replace(&mut self.last_frame, now));
        let passed = now.saturating_sub(self.sampled);
        if frame > 0 && passed < SHORTEST_INTERVAL {
            return false;
        }
        // The first call has no frame before it.
        if self.sampled > 0 && frame > 0 {
            let passed = passed.min(LONGEST_INTERVAL) as f64;
            let interval = self.interval.get_or_insert(passed);
            *interval += (passed - *interval) * INTERVAL_WEIGHT;
        }
        self.sampled = now.max(self.sampled.saturating_add(1));
        true
    }

    /// Commits as many of `grants` as fit, and at least one.
    fn commit(
        &mut self,
        world: &mut World,
        channel: NetRef<OwnerChannel>,
        grants: impl Iterator<Item = NetRef<Grant>>,
    ) {
        let mut load = Load::default();
        for grant in grants {
            let Some((values, size)) = values_of(world, grant, 1, self.sampled) else { continue };
            if !load.fields.is_empty() && !load.has_room(world, size, COMMIT_BYTES) {
                break;
            }
            load.add(values, size);
            if let Some(outgoing) = outgoing_of(world, grant) {
                outgoing.uncommitted_since = None;
            }
        }
        let grants = load.fields.iter().map(|values| values.grant).collect();
        self.commit = Some((world.rpc(channel).commit(self.batch(load)), grants));
    }

    /// Has the fields of a commit that failed sent again. That happens when a map ends.
    fn settle_commit(&mut self, world: &mut World) {
        let outcome = self.commit.as_mut().and_then(|(response, _)| response.try_take());
        let Some((_, grants)) = self.commit.take_if(|_| outcome.is_some()) else { return };
        if matches!(outcome, Some(Err(_))) {
            for grant in grants {
                if let Some(outgoing) = outgoing_of(world, grant) {
                    outgoing.resend();
                }
            }
        }
    }

    fn batch(&self, load: Load) -> Batch {
        let interval = self.interval.unwrap_or(SHORTEST_INTERVAL as f64) / 1e3;
        Batch { sent: self.sampled, interval: interval.ceil() as u8, fields: load.fields }
    }
}
