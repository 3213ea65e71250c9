//! How fast a connection sends on links with bottlenecks. `workload` is the game that loads them.

mod congestion;
mod downloads;
mod light_senders;
mod shallow_queues;
mod slow_start;
mod varying_links;
mod workload;
