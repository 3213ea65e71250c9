//! The round trip of one datagram between two transports on loopback, with no game's frames between.

use std::thread::{sleep, yield_now};
use std::time::{Duration, Instant};

use netcore::transport::{Network, NetworkPath, PeerId, Quic, Transport, TransportEvent};
use netcore_iroh::Iroh;
use netcore_iroh_trials::{Certificate, RunningService, camp};

use crate::Result;

const PATIENCE: Duration = Duration::from_secs(10);
/// Between two datagrams, so that every thread is asleep when one comes, as it is in a game.
const GAP: Duration = Duration::from_millis(2);

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How many round trips are timed on each path.
    #[arg(long, default_value_t = 2000)]
    trips: usize,
    /// The length of a datagram.
    #[arg(long, default_value_t = 500)]
    bytes: usize,
}

struct Pair {
    server: Box<dyn Transport>,
    client: Box<dyn Transport>,
    /// The server, as the client knows it.
    peer: PeerId,
    times: Vec<Duration>,
}

impl Pair {
    fn connect(
        mut network: impl Network,
        address: &str,
        path: NetworkPath,
    ) -> Result<(NetworkPath, Self)> {
        let mut server = network.listen(address)?;
        let mut client = network.connect(&server.join_url().ok_or("the server has no URL")?)?;
        let mut peers = [None; 2];
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            for (end, peer) in [&mut server, &mut client].into_iter().zip(&mut peers) {
                end.receive(&mut |event| {
                    if let TransportEvent::Connected(id) = event {
                        *peer = Some(id);
                    }
                });
            }
            if let [Some(guest), Some(peer)] = peers
                && [server.peer_path(guest), client.peer_path(peer)] == [Some(path); 2]
            {
                return Ok((path, Self { server, client, peer, times: Vec::new() }));
            }
            sleep(GAP);
        }
        Err(format!("no connection came up over {path}").into())
    }

    fn time_one_trip(&mut self, datagram: &[u8]) -> Result {
        let start = Instant::now();
        self.client.send(self.peer, datagram);
        self.client.flush();
        let sender = next_datagram(&mut *self.server)?;
        self.server.send(sender, datagram);
        self.server.flush();
        next_datagram(&mut *self.client)?;
        self.times.push(start.elapsed());
        Ok(())
    }
}

fn next_datagram(end: &mut dyn Transport) -> Result<PeerId> {
    let start = Instant::now();
    let mut sender = None;
    while sender.is_none() && start.elapsed() < PATIENCE {
        yield_now();
        end.receive(&mut |event| {
            if let TransportEvent::Datagram(peer, _) = event {
                sender = Some(peer);
            }
        });
    }
    Ok(sender.ok_or("a datagram was lost")?)
}

impl Options {
    pub(crate) fn run(self) -> Result {
        let certificate = Certificate::new("127.0.0.1");
        let service = RunningService::start(Certificate::config_in(certificate.folder()));
        let pem = Certificate::pem_in(certificate.folder());
        let iroh = Iroh::new(&service.url)?.root_certificates(&pem)?;
        let mut pairs = [
            Pair::connect(Quic::new(&camp::game()), "127.0.0.1:0", NetworkPath::direct("quic"))?,
            Pair::connect(iroh.clone(), "", NetworkPath::direct(Iroh::NAME))?,
            Pair::connect(iroh.relay_only(), "", NetworkPath::relayed(Iroh::NAME))?,
        ];
        let datagram = vec![7; self.bytes];
        for _ in 0..self.trips.max(1) {
            for (_, pair) in &mut pairs {
                sleep(GAP);
                pair.time_one_trip(&datagram)?;
            }
        }
        println!("| Path | Round trip, median | 99th |\n|---|--:|--:|");
        for (path, pair) in &mut pairs {
            pair.times.sort_unstable();
            let at = |percent: usize| pair.times[pair.times.len() * percent / 100].as_micros();
            println!("| {path} | {} µs | {} µs |", at(50), at(99));
        }
        Ok(())
    }
}
