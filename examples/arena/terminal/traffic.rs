//! The statistics overlay. `Stats` holds totals, so a rate is the difference of two snapshots.

use std::time::{Duration, Instant};

use netcore::prelude::*;
use netcore::{Stats, TypeStats};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Text;

use super::panels;
use super::style::FAINT;

const SAMPLE_EVERY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Traffic {
    last: Option<(Instant, Stats)>,
    table: Text<'static>,
}

impl Traffic {
    pub(crate) fn sample(&mut self, instance: &GameInstance) {
        if self.last.as_ref().is_some_and(|(time, _)| time.elapsed() < SAMPLE_EVERY) {
            return;
        }
        let now = instance.stats();
        let (time, before) = self.last.take().unwrap_or_else(|| (Instant::now(), now.clone()));
        self.table = table(&before, &now, time.elapsed().max(SAMPLE_EVERY));
        self.last = Some((Instant::now(), now));
    }

    pub(crate) fn draw(&self, frame: &mut Frame, area: Rect, corrections: u64) {
        let mut text =
            Text::from(format!("Corrections of your present fighter: {corrections}\n\n"));
        text.extend(self.table.clone());
        panels::show(frame, area, " network ", text);
    }
}

fn table(before: &Stats, now: &Stats, span: Duration) -> Text<'static> {
    let rate =
        |before: u64, now: u64| (now.saturating_sub(before) as f32 / span.as_secs_f32()) as u64;
    let mut text =
        Text::from("connection  B/s out  B/s in    ping  loss  actors  dormant".fg(FAINT));
    for now in &now.connections {
        let before = before.connections.iter().find(|it| it.connection == now.connection);
        let before = before.unwrap_or(now);
        text.push_line(format!(
            "{:<10} {:>8} {:>7} {:>4} ms {:>4.0}% {:>7} {:>8}",
            now.connection.map_or("server".into(), |id| id.to_string()),
            rate(before.bytes_sent, now.bytes_sent),
            rate(before.bytes_received, now.bytes_received),
            now.ping.as_millis(),
            now.loss * 100.0,
            now.actors,
            // Only a server knows what is dormant.
            now.connection.map_or("-".into(), |_| now.actors_dormant.to_string()),
        ));
    }
    // And only a server counts by type.
    if !now.types.is_empty() {
        text.extend(["".into(), "type           B/s out  updates/s  calls/s".fg(FAINT)]);
    }
    let calls =
        |of: &TypeStats| of.rpcs.iter().map(|rpc| rpc.calls_sent + rpc.calls_received).sum();
    let bytes = |of: &TypeStats| of.bytes + of.rpcs.iter().map(|rpc| rpc.bytes_sent).sum::<u64>();
    for (before, now) in before.types.iter().zip(&now.types) {
        if bytes(now) > bytes(before) {
            text.push_line(format!(
                "{:<15} {:>6} {:>10} {:>8}",
                now.name,
                rate(bytes(before), bytes(now)),
                rate(before.updates, now.updates),
                rate(calls(before), calls(now)),
            ));
        }
    }
    text
}
