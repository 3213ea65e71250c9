//! The least that a tick of `swarm` could cost: only copying its bytes into packets.

use std::hint::black_box;

use netcore::transport::MAX_DATAGRAM_LEN;
use netcore_harness::{Row, Spent, Workload, percentile};
use serde_json::json;

use crate::Result;
use crate::game::simulate;
use crate::report::{Report, Table, count, factor, time};
use crate::settings::Settings;

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let mut table = Table::new(["Workload", "Bytes", "Only copying", "netcore", "Above the floor"]);
    let mut figures = Vec::new();
    for workload in [Workload::Swarm, Workload::SwarmQuantised] {
        let row = simulate(&settings.job(workload))?;
        let floor = copying_ms(&row);
        let ours = row.server_median_ms;
        let cells = [count(row.bytes), time(floor), time(ours), factor(ours / floor)];
        table.add([workload.to_string()].into_iter().chain(cells));
        figures.push(json!({ "floor_median_ms": floor, "netcore": row }));
    }
    Ok(Report::new(figures, vec![table]))
}

fn copying_ms(row: &Row) -> f64 {
    let payload = vec![1_u8; row.bytes.round() as usize];
    let packets = vec![[0; MAX_DATAGRAM_LEN]; payload.len().div_ceil(MAX_DATAGRAM_LEN)];
    let mut clients = vec![packets; row.size.clients];
    let tick = |_| {
        let mut spent = Spent::default();
        spent.add(|| {
            for packets in &mut clients {
                let parts = black_box(&payload).chunks(MAX_DATAGRAM_LEN);
                for (packet, part) in packets.iter_mut().zip(parts) {
                    packet[..part.len()].copy_from_slice(part);
                }
                black_box(packets);
            }
        });
        spent.cpu
    };
    percentile((0..row.ticks).map(tick), 50).as_secs_f64() * 1e3
}
