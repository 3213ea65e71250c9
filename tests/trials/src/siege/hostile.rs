//! The attackers' process. It attacks from one line of input to the next, and then answers with a
//! line of what it did, with tabs between the attackers.

use std::time::Duration;

use super::handshakes::Handshakes;
use super::intruder::{Intruder, Vice};
use super::link::Dialer;
use crate::Result;
use crate::child::Lines;
use crate::frames::expect;

/// Between turns, so that a machine with two cores has time for the server and the honest clients.
const PAUSE: Duration = Duration::from_millis(1);
/// Datagrams of noise in each turn, which belong to no connection.
const NOISE: u64 = 32;

#[derive(clap::Args)]
pub(crate) struct Hostile {
    /// The server's, on loopback.
    port: u16,
    handshakes: usize,
}

impl Hostile {
    pub(crate) fn run(self) -> Result {
        // Real attackers bring their own machines, so these give way when cores are short.
        rustix::process::nice(10)?;
        let parent = Lines::of(std::io::stdin());
        loop {
            parent.wait()?;
            println!("{}", self.attack(&parent)?);
        }
    }

    fn attack(&self, parent: &Lines) -> Result<String> {
        let dialer = Dialer::new(self.port)?;
        let mut intruders = [Vice::Flood, Vice::Garbage, Vice::Deafness]
            .map(|vice| Intruder::new(vice, dialer.clone()));
        let mut handshakes = Handshakes::new(dialer.clone(), self.handshakes);
        let stranger = dialer.socket(9)?;
        let mut dice = fastrand::Rng::with_seed(1);
        let mut noise_sent = 0;
        while parent.poll()?.is_none() {
            intruders.iter_mut().try_for_each(Intruder::turn)?;
            // A siege in which they never got in would be too easy.
            if intruders.iter().all(Intruder::has_logged_in) {
                handshakes.turn()?;
            }
            for _ in 0..NOISE {
                noise_sent += u64::from(stranger.send(&noise(&mut dice)).is_ok());
            }
            std::thread::sleep(PAUSE);
        }
        expect(intruders.iter().all(Intruder::has_logged_in), "an attacker never got in")?;
        let [flood, garbage, deafness] = intruders;
        Ok(format!("{flood}\t{garbage}\t{deafness}\t{handshakes}\tNoise: {noise_sent} datagrams"))
    }
}

/// Half of it starts as the first packet of a QUIC connection does.
fn noise(dice: &mut fastrand::Rng) -> [u8; 1200] {
    let mut datagram = [0; 1200];
    dice.fill(&mut datagram);
    if dice.bool() {
        // The kind, the version, and an id of 8 bytes.
        datagram[..6].copy_from_slice(&[0xc0, 0, 0, 0, 1, 8]);
        // No id of ours, no token, and 1,182 bytes of payload.
        datagram[14..18].copy_from_slice(&[0, 0, 0x44, 0x9e]);
    }
    datagram
}
