//! Two network namespaces, and a link between them that leads nowhere else.
//!
//! nftables loses the packets, and VDE's `wirefilter` delays them, as not every kernel has netem.

use std::fs::File;
use std::os::fd::AsFd;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};
use tempfile::TempDir;

use crate::Result;
use crate::frames::{self, expect};

pub(crate) const SERVER_ADDRESS: &str = "192.0.2.1";
const NEEDS: &str = "it needs root, and Debian's iproute2, nftables, vde-switch and vde-wirefilter";

#[derive(Clone, Copy)]
pub(crate) enum Side {
    Server,
    Clients,
}

impl Side {
    const BOTH: [Self; 2] = [Self::Server, Self::Clients];

    fn device(self) -> &'static str {
        match self {
            Self::Server => "server",
            Self::Clients => "clients",
        }
    }

    fn address(self) -> &'static str {
        match self {
            Self::Server => SERVER_ADDRESS,
            Self::Clients => "192.0.2.2",
        }
    }

    fn namespace(self) -> String {
        format!("netcore-{}-{}", self.device(), std::process::id())
    }

    fn command(self, words: &str) -> Command {
        let mut command = Command::new("ip");
        command.args(["netns", "exec", &self.namespace()]).args(words.split(' '));
        command
    }

    fn run(self, words: &str) -> Result {
        run(&mut self.command(words))
    }
}

/// Dropping it takes it all down.
pub(crate) struct Network {
    programs: Vec<Child>,
    switch: TempDir,
}

impl Network {
    pub(crate) fn build(delay_ms: u32) -> Result<Self> {
        let mut network = Self { programs: Vec::new(), switch: tempfile::tempdir()? };
        for side in Side::BOTH {
            run(Command::new("ip").args(["netns", "add", &side.namespace()]))?;
            Side::Server.run(&format!("ip tuntap add {} mode tap", side.device()))?;
        }
        let switch = network.switch.path().join("switch").display().to_string();
        network.attach(Side::Server, &format!("vde_switch --hub --tap server --sock {switch}"))?;
        let delay = format!("{delay_ms}+{}", delay_ms / 5);
        network
            .attach(Side::Clients, &format!("wirefilter -v {switch}:tap://clients -d {delay}"))?;
        Side::Server.run(&format!("ip link set clients netns {}", Side::Clients.namespace()))?;
        for side in Side::BOTH {
            side.run(&format!("ip address add {}/24 dev {}", side.address(), side.device()))?;
            side.run(&format!("ip link set {} up", side.device()))?;
            side.run("ip link set lo up")?;
        }
        Ok(network)
    }

    /// Starts a program, and waits until it holds that side's device.
    fn attach(&mut self, side: Side, words: &str) -> Result {
        Side::Server.run(&format!("ip link set {} up", side.device()))?;
        // Each ends when its input does.
        let mut command = Side::Server.command(words);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        self.programs.push(command.spawn()?);
        let mut show = Side::Server.command(&format!("ip link show {}", side.device()));
        frames::until(|_| {
            if self.programs.iter_mut().any(|it| !matches!(it.try_wait(), Ok(None))) {
                return Err(format!("`{words}` failed: {NEEDS}").into());
            }
            let is_held = String::from_utf8(show.output()?.stdout)?.contains("LOWER_UP");
            Ok(expect(is_held, "the link did not come up"))
        })?;
        // The switch opens its socket after its device.
        std::thread::sleep(Duration::from_millis(200));
        Ok(())
    }

    /// Packets are dropped as they arrive, so that the sender does not learn of it.
    pub(crate) fn set_loss(&self, percent: u8) -> Result {
        Side::BOTH.into_iter().try_for_each(|side| {
            let chance = match percent {
                100.. => String::new(),
                _ => format!("numgen random mod 100 < {percent}"),
            };
            let rules = format!(
                "flush ruleset; add table inet link; \
                 add chain inet link arriving {{ type filter hook input priority 0; }}; \
                 add rule inet link arriving iifname {} {chance} drop",
                side.device()
            );
            run(side.command("nft").arg(rules))
        })
    }

    /// From now on no UDP arrives at the server.
    pub(crate) fn block_udp(&self) -> Result {
        let rules = "add table inet firewall; \
                     add chain inet firewall arriving { type filter hook input priority 0; }; \
                     add rule inet firewall arriving meta l4proto udp drop";
        run(Side::Server.command("nft").arg(rules))
    }

    /// Moves the calling thread there.
    pub(crate) fn enter(&self, side: Side) -> Result {
        let namespace = File::open(format!("/run/netns/{}", side.namespace()))?;
        Ok(move_into_link_name_space(namespace.as_fd(), Some(LinkNameSpaceType::Network))?)
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        for program in self.programs.iter_mut().rev() {
            _ = program.kill();
            _ = program.wait();
        }
        for side in Side::BOTH {
            _ = Command::new("ip").args(["netns", "delete", &side.namespace()]).output();
        }
    }
}

fn run(command: &mut Command) -> Result {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        _ => Err(format!("{command:?} failed: {NEEDS}").into()),
    }
}
