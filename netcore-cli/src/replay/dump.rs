//! `netcore replay dump`: prints a replay's events as lines of JSON.

use std::io::{BufWriter, IsTerminal, Write, stdout};
use std::path::PathBuf;
use std::time::Duration;

use netcore::replay::{Event, Replay};
use serde_json::json;

use super::in_file;
use crate::Result;
use crate::progress::Progress;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The replay
    file: PathBuf,
    /// Leave out what is before this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    from: Option<Duration>,
    /// Leave out what is after this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    to: Option<Duration>,
    /// Only objects of this type; may be repeated
    #[arg(long = "type", value_name = "NAME")]
    types: Vec<String>,
    /// Only the object with this id, as in 41 or 41.2; may be repeated
    #[arg(long = "id", value_name = "ID")]
    ids: Vec<String>,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    seconds.ok_or("write a number of seconds that is not negative, as in 90 or 1.5")
}

impl Arguments {
    fn wants(&self, event: &Event<'_>) -> bool {
        let is_id = |id: &String| event.object.to_string()[1..] == *id.trim_start_matches('#');
        (self.types.is_empty() || self.types.iter().any(|name| name == event.type_name))
            && (self.ids.is_empty() || self.ids.iter().any(is_id))
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result {
    let file = &arguments.file;
    let mut replay = Replay::open(file).map_err(in_file(file))?;
    let names: Vec<_> = replay.schema().type_names().collect();
    if let Some(name) = arguments.types.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(format!("the replay has no type {name:?}, only {}", names.join(", ")).into());
    }
    let from = arguments.from.unwrap_or_default();
    let to = arguments.to.unwrap_or(Duration::MAX);
    // A seek applies the frames up to its time, and the frame at `from` must still be printed.
    if let Some(before) = from.checked_sub(Duration::from_nanos(1)) {
        replay.seek(before).map_err(in_file(file))?;
    }

    // On a terminal, the lines themselves are the progress.
    let mut progress = (!stdout().is_terminal()).then(|| Progress::new("Dumping"));
    let mut out = BufWriter::new(stdout().lock());
    let span = to.min(replay.duration()).saturating_sub(from);
    while let Some(frame) = replay.next_frame().map_err(in_file(file))? {
        if frame.time() > to {
            break;
        } else if frame.is_snapshot() {
            let time = json!(frame.time().as_nanos() as f64 / 1e9);
            let map = json!(frame.map_name());
            writeln!(out, r#"{{"time":{time},"event":"snapshot","map":{map}}}"#)?;
        }
        for event in frame.events().filter(|event| arguments.wants(event)) {
            writeln!(out, "{event}")?;
        }
        if let Some(progress) = &mut progress {
            progress.show(frame.time().saturating_sub(from), span);
        }
    }
    out.flush()?;
    if !replay.is_complete() && to >= replay.duration() {
        drop(progress);
        eprintln!("The replay is cut off after {:.1} s.", replay.duration().as_secs_f64());
    }
    Ok(())
}
