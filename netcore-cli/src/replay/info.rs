//! `netcore replay info`: checks a replay, and sums up what it holds.

use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use netcore::replay::{EventKind, Replay, ReplayError};
use serde_json::{Value, json};

use super::in_file;
use crate::progress::Progress;
use crate::{Result, table};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The replay
    file: PathBuf,
}

#[derive(Default)]
struct Counts {
    spawns: u64,
    changes: u64,
    calls: u64,
    bytes: u64,
}

#[derive(Default)]
struct ReplaySummary {
    frames: u64,
    /// Places where the recorder fell behind.
    gaps: u64,
    types: BTreeMap<String, Counts>,
}

impl ReplaySummary {
    fn of(replay: &mut Replay) -> std::result::Result<Self, ReplayError> {
        let mut summary = Self::default();
        let duration = replay.duration();
        let mut checking = Progress::new("Checking");
        replay.verify(|done| checking.show(done, duration))?;
        drop(checking);

        let mut reading = Progress::new("Reading");
        let mut snapshots = 0_u64;
        let names = replay.schema().type_names();
        summary.types.extend(names.map(|name| (name.to_owned(), Counts::default())));
        while let Some(frame) = replay.next_frame()? {
            summary.frames += 1;
            snapshots += u64::from(frame.is_snapshot());
            for event in frame.events() {
                let Some(counts) = summary.types.get_mut(event.type_name) else { continue };
                counts.bytes += event.bytes as u64;
                match event.kind {
                    EventKind::Spawned { .. } => counts.spawns += 1,
                    EventKind::Changed { .. } => counts.changes += 1,
                    EventKind::Called { .. } => counts.calls += 1,
                    _ => {}
                }
            }
            reading.show(frame.time(), duration);
        }
        // Each map starts with a snapshot, and every other snapshot follows a gap.
        summary.gaps = snapshots.saturating_sub(replay.maps().len() as u64);
        summary.types.retain(|_, counts| counts.bytes > 0);
        Ok(summary)
    }

    /// The types, with the one that takes the most bytes first.
    fn types(&self) -> Vec<(&String, &Counts)> {
        let mut types: Vec<_> = self.types.iter().collect();
        types.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.bytes));
        types
    }
}

pub(crate) fn run(Arguments { file }: &Arguments, json: bool) -> Result {
    let mut replay = Replay::open(file).map_err(in_file(file))?;
    let summary = ReplaySummary::of(&mut replay).map_err(in_file(file))?;
    let out = &mut stdout().lock();
    if json {
        Ok(writeln!(out, "{}", as_json(&replay, &summary))?)
    } else {
        print(out, &replay, &summary)
    }
}

fn as_json(replay: &Replay, summary: &ReplaySummary) -> Value {
    let maps =
        replay.maps().iter().map(|it| json!({ "name": it.name, "time": it.time.as_secs_f64() }));
    let types = summary.types().into_iter().map(|(name, Counts { spawns, changes, calls, bytes })| {
        json!({ "name": name, "spawns": spawns, "changes": changes, "calls": calls, "bytes": bytes })
    });
    json!({
        "game": replay.schema().game(),
        "game_version": replay.schema().game_version(),
        "format_version": replay.format_version(),
        "recorded_at": since_1970(replay).map(|time| time.as_secs()),
        "duration": replay.duration().as_secs_f64(),
        "frames": summary.frames,
        "gaps": summary.gaps,
        "complete": replay.is_complete(),
        "bytes": replay.file_bytes(),
        "maps": maps.collect::<Value>(),
        "types": types.collect::<Value>(),
    })
}

fn since_1970(replay: &Replay) -> Option<Duration> {
    replay.recorded_at()?.duration_since(SystemTime::UNIX_EPOCH).ok()
}

/// Formats a time as `1:02:03.4`.
fn clock(time: Duration) -> String {
    let seconds = time.as_secs();
    let tenths = time.subsec_millis() / 100;
    format!("{}:{:02}:{:02}.{tenths}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn print(out: &mut impl Write, replay: &Replay, summary: &ReplaySummary) -> Result {
    /// Later years have no RFC 3339 form.
    const YEAR_10000: Duration = Duration::from_secs(253_402_300_800);
    let schema = replay.schema();
    writeln!(
        out,
        "Game      {}",
        format!("{} {}", schema.game(), schema.game_version()).trim_end()
    )?;
    if let Some(time) = since_1970(replay).filter(|&time| time < YEAR_10000) {
        let date = humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + time);
        writeln!(out, "Recorded  {date}")?;
    }
    let cut = if replay.is_complete() { "" } else { ", then cut off" };
    writeln!(out, "Length    {}, {} frames{cut}", clock(replay.duration()), summary.frames)?;
    if summary.gaps > 0 {
        writeln!(out, "Gaps      {}, where the recorder fell behind", summary.gaps)?;
    }
    writeln!(out, "File      {} bytes, format {}", replay.file_bytes(), replay.format_version())?;
    for map in replay.maps().iter().filter(|map| !map.name.is_empty()) {
        writeln!(out, "Map       {} from {}", map.name, clock(map.time))?;
    }
    let row = |(name, it): (&String, &Counts)| {
        let [spawns, changes, calls, bytes] =
            [it.spawns, it.changes, it.calls, it.bytes].map(|count| count.to_string());
        [name.clone(), spawns, changes, calls, bytes]
    };
    let rows: Vec<_> = summary.types().into_iter().map(row).collect();
    writeln!(out)?;
    Ok(table::write(out, ["TYPE", "SPAWNS", "CHANGES", "CALLS", "UNCOMPRESSED BYTES"], &rows)?)
}
