//! The latest sample in Prometheus's text format.
//!
//! A label is a name from the schema, or a seat: a small number that a later connection reuses. So
//! the number of series does not grow as players come and go, and no player's text is in them.

use std::fmt::{Display, Write};

use netcore_runtime::endpoints::TypeStats;

use super::history::{ConnectionSample, GameSample, PHASES, SampleHistory};
use super::http::Response;

type Figure = fn(&ConnectionSample) -> Option<f64>;

#[rustfmt::skip]
const OF_CONNECTIONS: &[(&str, &str, Figure)] = &[
    ("number", "The number of the connection in this seat.", |it| Some(it.number() as f64)),
    ("sent_bytes_total", "Payload sent.", |it| Some(it.stats.bytes_sent as f64)),
    ("received_bytes_total", "Payload received.", |it| Some(it.stats.bytes_received as f64)),
    ("sent_packets_total", "Packets sent.", |it| Some(it.stats.packets_sent as f64)),
    ("received_packets_total", "Packets received.", |it| Some(it.stats.packets_received as f64)),
    ("lost_packets_total", "Packets not acknowledged in time.", |it| Some(it.stats.packets_lost as f64)),
    ("dropped_calls_total", "Unreliable calls that found no room.", |it| Some(it.stats.calls_dropped as f64)),
    ("ping_seconds", "The smoothed round trip.", |it| Some(it.stats.ping.as_secs_f64())),
    ("loss_ratio", "The share of recent packets that were lost.", |it| Some(it.stats.loss.into())),
    ("saturation_ratio", "The share of recent sends in which an actor waited.", |it| Some(it.stats.saturation.into())),
    ("limit_bytes_per_second", "What may be sent now.", |it| it.stats.bandwidth.map(f64::from)),
    ("relevant_actors", "The actors that are relevant to the client.", |it| Some(it.stats.actors as f64)),
];

pub(super) fn expose(history: &SampleHistory) -> Response {
    let mut page = Exposition::default();
    let identity = &history.identity;
    if let Some(sample) = history.latest() {
        page.family("info", "The game, and what this machine is to it.");
        let game = ("game", &*identity.game);
        let version = ("version", &*identity.version);
        page.series(&[game, version, ("mode", sample.mode)], 1);
        page.family("sample_age_seconds", "How old these figures are. It grows if the game hangs.");
        page.series(&[], history.written.map_or(0.0, |at| at.elapsed().as_secs_f64()));
        page.frames(sample);
        page.connections(&sample.connections);
        if sample.mode == "client" {
            page.family(
                "rollbacks_total",
                "Times that the server's results differed from the prediction.",
            );
            page.series(&[], history.rollbacks.count);
        }
    }
    if let Some(costs) = history.costs.back() {
        page.costs(&costs.types);
    }
    Response::new("text/plain; version=0.0.4; charset=utf-8", page.text.into_bytes())
}

#[derive(Default)]
struct Exposition {
    text: String,
    family: String,
}

impl Exposition {
    fn frames(&mut self, sample: &GameSample) {
        self.family("frames_total", "Frames run.");
        self.series(&[], sample.total_work.frames);
        self.family("phase_seconds_total", "Time spent in each phase of the frames.");
        for (phase, time) in PHASES.iter().zip(sample.total_work.phases) {
            self.series(&[("phase", phase)], time.as_secs_f64());
        }
    }

    fn connections(&mut self, connections: &[ConnectionSample]) {
        self.family("connections", "Open connections.");
        self.series(&[], connections.len());
        for (name, help, figure) in OF_CONNECTIONS {
            self.family(&format!("connection_{name}"), help);
            for (seat, value) in connections.iter().filter_map(|it| Some((it.seat, figure(it)?))) {
                self.series(&[("seat", &seat.to_string())], value);
            }
        }
    }

    fn costs(&mut self, types: &[TypeStats]) {
        for (unit, pick) in [("updates", 0), ("bytes", 1)] {
            self.family(&format!("type_{unit}_total"), "Spawns and updates sent, by type.");
            for it in types {
                self.series(&[("type", it.name)], [it.updates, it.bytes][pick]);
            }
            self.family(&format!("field_{unit}_total"), "Spawns and updates sent, by field.");
            for of in types {
                for field in &of.fields {
                    let labels = [("type", of.name), ("field", &*field.name)];
                    self.series(&labels, [field.updates, field.bytes][pick]);
                }
            }
        }
        for (unit, pick) in [("calls", 0), ("bytes", 1)] {
            self.family(&format!("rpc_{unit}_total"), "Calls, by RPC and direction.");
            for (of, it) in types.iter().flat_map(|of| of.rpcs.iter().map(move |it| (of, it))) {
                let sent = ("sent", [it.calls_sent, it.bytes_sent]);
                for (way, figures) in [sent, ("received", [it.calls_received, it.bytes_received])] {
                    let labels = [("type", of.name), ("rpc", it.name), ("direction", way)];
                    self.series(&labels, figures[pick]);
                }
            }
        }
    }

    /// Starts a metric family, which is Prometheus's word for all the series with one name.
    fn family(&mut self, name: &str, help: &str) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        self.family = format!("netcore_{name}");
        _ = writeln!(self.text, "# HELP {0} {help}\n# TYPE {0} {kind}", self.family);
    }

    fn series(&mut self, labels: &[(&str, &str)], value: impl Display) {
        let label = |(name, text): &(&str, &str)| {
            let text = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
            format!("{name}=\"{text}\"")
        };
        let labels = match labels {
            [] => String::new(),
            _ => format!("{{{}}}", labels.iter().map(label).collect::<Vec<_>>().join(",")),
        };
        _ = writeln!(self.text, "{}{labels} {value}", self.family);
    }
}
