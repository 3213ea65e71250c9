//! How stale each thing may be on one client, from what its link carries and what shares it.

use std::time::Duration;

use super::path::Path;
use super::plan::Plan;

/// The most that a drifter's update takes, with its share of the headers.
const DRIFTER_BYTES: f64 = 20.0;
/// The most that an entry of the ledger takes, with the edits that are made while it is under way.
const ENTRY_BYTES: f64 = 14.0;
/// The share of a link that rate control can be counted on to use.
const EFFICIENCY: f64 = 0.5;
/// The same where even small packets collide, as `docs/guide/bandwidth.md` admits.
const COLLIDING_EFFICIENCY: f64 = 0.25;
/// What one edit of the ledger takes.
const EDIT_BYTES: f64 = 16.0;
/// The least that each kind of traffic gets while all want more, as
/// `docs/reference/bandwidth-rules.md` promises.
const CALL_SHARE: f64 = 0.75;
const STATE_SHARE_BESIDE_CALLS: f64 = 0.25;
const SHARE_BESIDE_TRANSFERS: f64 = 0.5;
/// How many tries an update gets: without loss, and on a link that drops packets.
const TRIES: f64 = 2.0;
const LOSSY_TRIES: f64 = 6.0;
/// The time that it may take to find a bottleneck, and the acks that it takes besides.
const SEARCH: Duration = Duration::from_secs(6);
const SEARCH_ACKS: u32 = 30;
/// A load under this share of the budget is light.
const LIGHT: f64 = 0.25;

#[derive(Debug)]
pub(super) struct Bounds {
    /// The greatest age of a drifter's copy, and of the last unreliable call.
    pub(super) drifter: Duration,
    pub(super) blip: Duration,
    /// The deadline for the poster and the ledger. From then on the ledger is as fresh as a
    /// drifter.
    pub(super) large_actors: Duration,
    /// The deadline for the large reliable call.
    pub(super) download: Duration,
    /// Whether the ledger's edits take under half of its share, so that it must catch up.
    pub(super) do_edits_fit: bool,
    /// Whether the path has no bottleneck, so that no small call may be dropped for want of budget.
    pub(super) has_room: bool,
    /// Whether the path has no bottleneck and the load is light, so that the rate must stay at the
    /// budget.
    pub(super) is_light: bool,
}

impl Bounds {
    pub(super) fn new(plan: &Plan, path: &Path) -> Self {
        let budget = plan.budget.map_or(f64::INFINITY, f64::from);
        let collides = path.do_small_packets_collide(plan.frame);
        let efficiency = if collides { COLLIDING_EFFICIENCY } else { EFFICIENCY };
        let rate = efficiency * budget.min(path.capacity(plan.frame));
        let has_download = plan.download_bytes > 0;
        let beside_calls = if has_download { STATE_SHARE_BESIDE_CALLS } else { 1.0 };
        let state_rate = rate * beside_calls * SHARE_BESIDE_TRANSFERS;
        let world_bytes = plan.drifters as f64 * DRIFTER_BYTES;

        let tries = if path.has_bottleneck() || path.loss > 0.0 { LOSSY_TRIES } else { TRIES };
        let search = SEARCH + Duration::from_secs(1) * SEARCH_ACKS / path.client_hz;
        let search = if path.has_bottleneck() { search } else { Duration::ZERO };
        let delay = search + (path.round_trip() + 4 * plan.frame).mul_f64(tries);
        let passage = |bytes: f64, rate: f64| Duration::from_secs_f64(bytes / rate);
        let download = passage(plan.download_bytes as f64, rate * CALL_SHARE);
        let large_bytes = plan.poster_bytes as f64 + plan.ledger_entries as f64 * ENTRY_BYTES;
        let large = passage(large_bytes, state_rate);
        // The download ends, and then state has the link to itself.
        let turns = passage(world_bytes * tries, state_rate)
            .min(download + passage(world_bytes * tries, rate * SHARE_BESIDE_TRANSFERS));
        let demand = world_bytes / plan.frame.as_secs_f64();
        let edits = EDIT_BYTES / plan.frame.as_secs_f64();
        Self {
            drifter: delay + turns,
            blip: delay,
            large_actors: delay + turns + large.min(download + large.mul_f64(beside_calls)),
            download: delay + download,
            do_edits_fit: edits < rate * SHARE_BESIDE_TRANSFERS / 2.0,
            has_room: !path.has_bottleneck(),
            is_light: !path.has_bottleneck() && demand < LIGHT * budget,
        }
    }

    pub(super) fn longest(&self) -> Duration {
        self.large_actors.max(self.download)
    }
}
