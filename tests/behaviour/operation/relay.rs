//! Stands between a client and a server, as a router does.

use std::net::{SocketAddr, UdpSocket};

use netcore::prelude::*;

use crate::connections::sockets::tick_until;

pub(super) struct Relay {
    front: UdpSocket,
    back: UdpSocket,
    server: SocketAddr,
    client: Option<SocketAddr>,
}

fn bind(ip: &str) -> UdpSocket {
    let socket = UdpSocket::bind((ip, 0)).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

impl Relay {
    /// With a client that the server sees at `ip`.
    pub(super) fn connect(game: Game, server: &GameInstance, ip: &str) -> (Self, GameInstance) {
        let front = bind("127.0.0.1");
        let server = server.local_addr().unwrap();
        let client = GameInstance::connect(game, &front.local_addr().unwrap().to_string()).unwrap();
        (Self { front, back: bind(ip), server, client: None }, client)
    }

    /// What the server still sends to the old address is lost.
    pub(super) fn move_to(&mut self, ip: &str) {
        self.back = bind(ip);
    }

    pub(super) fn pump(&mut self) {
        self.pump_where(|_| true);
    }

    /// Lets the client prove its address, and hides the server's handshake from it.
    pub(super) fn hang(&mut self) {
        let is_retry = |packet: &[u8]| packet[0] & 0xb0 == 0xb0;
        tick_until([], |_| (self.pump_where(is_retry) > 0).then_some(()));
    }

    /// Returns how many of the server's packets did not pass.
    fn pump_where(&mut self, passes: impl Fn(&[u8]) -> bool) -> usize {
        let mut packet = [0; 2048];
        let mut hidden = 0;
        while let Ok((len, from)) = self.front.recv_from(&mut packet) {
            self.client = Some(from);
            self.back.send_to(&packet[..len], self.server).unwrap();
        }
        while let Ok(len) = self.back.recv(&mut packet) {
            if passes(&packet[..len]) {
                _ = self.front.send_to(&packet[..len], self.client.unwrap())
            } else {
                hidden += 1
            }
        }
        hidden
    }
}
