//! A small internet in network namespaces, which leads nowhere else.
//!
//! ```text
//! player 192.168.N.2 ── router 198.18.N.2 ── delay ── internet, with the service at 198.19.0.1
//! ```
//!
//! nftables makes the routers, and VDE's `wirefilter` the delay, as not every kernel has netem.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::Result;

pub(crate) const SERVICE_IP: &str = "198.19.0.1";
const NEEDS: &str = "it needs root, and Debian's iproute2, nftables, vde-switch and vde-wirefilter";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Router {
    /// It keeps a socket's port where it can, and lets in only answers.
    Ordinary,
    /// It picks a port at random for each destination.
    Random,
}

/// Dropping it deletes the namespace.
struct Namespace(String);

impl Namespace {
    fn new(name: &str) -> Result<Self> {
        let name = format!("netcore-{name}-{}", std::process::id());
        run(Command::new("ip").args(["netns", "add", &name]))?;
        let namespace = Self(name);
        namespace.run("ip link set lo up")?;
        Ok(namespace)
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new("ip");
        command.args(["netns", "exec", &self.0]).args(words.split(' '));
        command
    }

    fn run(&self, words: &str) -> Result {
        run(&mut self.command(words))
    }

    fn add_rules(&self, rules: &str) -> Result {
        run(self.command("nft").arg(rules))
    }

    fn give_address(&self, device: &str, address: &str) -> Result {
        self.run(&format!("ip address add {address}/24 dev {device}"))?;
        self.run(&format!("ip link set {device} up"))
    }

    fn forward(&self) -> Result {
        run(self.command("sh -c").arg("echo 1 > /proc/sys/net/ipv4/ip_forward"))
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        _ = Command::new("ip").args(["netns", "delete", &self.0]).output();
    }
}

/// A player's machine and its router.
pub(crate) struct Home {
    player: Namespace,
    router: Namespace,
}

impl Home {
    pub(crate) fn namespace(&self) -> Option<&str> {
        Some(&self.player.0)
    }

    pub(crate) fn block_udp(&self) -> Result {
        self.drop_packets("firewall", "meta l4proto udp")
    }

    /// Returns when the link is back.
    pub(crate) fn cut_for(&self, time: Duration) -> Result {
        self.drop_packets("cut", "")?;
        std::thread::sleep(time);
        self.router.add_rules("delete table inet cut")
    }

    fn drop_packets(&self, table: &str, which: &str) -> Result {
        self.router.add_rules(&format!(
            "add table inet {table}; \
             add chain inet {table} passing {{ type filter hook forward priority -1; }}; \
             add rule inet {table} passing {which} drop"
        ))
    }

    pub(crate) fn allow_udp(&self) -> Result {
        self.router.add_rules("delete table inet firewall")
    }
}

/// Dropping it ends the programs that delay its links.
pub(crate) struct Internet {
    core: Namespace,
    /// Between a router and the core, each way.
    delay_ms: u32,
    homes: u8,
    programs: Vec<Child>,
    switches: TempDir,
}

impl Internet {
    pub(crate) fn new(delay_ms: u32) -> Result<Self> {
        let core = Namespace::new("internet")?;
        core.run(&format!("ip address add {SERVICE_IP}/32 dev lo"))?;
        core.forward()?;
        Ok(Self { core, delay_ms, homes: 0, programs: Vec::new(), switches: tempfile::tempdir()? })
    }

    pub(crate) fn namespace(&self) -> Option<&str> {
        Some(&self.core.0)
    }

    pub(crate) fn add_home(&mut self, kind: Router) -> Result<Home> {
        self.homes += 1;
        let number = self.homes;
        let router = Namespace::new(&format!("router{number}"))?;
        let player = Namespace::new(&format!("player{number}"))?;

        let line = format!("line{number}");
        let switch = self.switches.path().join(&line).display().to_string();
        self.attach(&line, &format!("vde_switch --hub --tap {line} --sock {switch}"))?;
        self.attach("wan", &format!("wirefilter -v {switch}:tap://wan -d {}", self.delay_ms))?;
        self.core.run(&format!("ip link set wan netns {}", router.0))?;
        self.core.give_address(&line, &format!("198.18.{number}.1"))?;
        router.give_address("wan", &format!("198.18.{number}.2"))?;
        router.run(&format!("ip route add default via 198.18.{number}.1"))?;

        router.run(&format!("ip link add lan type veth peer name eth0 netns {}", player.0))?;
        router.give_address("lan", &format!("192.168.{number}.1"))?;
        player.give_address("eth0", &format!("192.168.{number}.2"))?;
        player.run(&format!("ip route add default via 192.168.{number}.1"))?;

        let ports = match kind {
            Router::Ordinary => "",
            Router::Random => "fully-random",
        };
        router.forward()?;
        router.add_rules(&format!(
            "add table ip router; \
             add chain ip router leaving {{ type nat hook postrouting priority 100; }}; \
             add rule ip router leaving oifname wan masquerade {ports}; \
             add chain ip router arriving {{ type filter hook input priority 0; }}; \
             add rule ip router arriving iifname wan drop; \
             add chain ip router passing {{ type filter hook forward priority 0; }}; \
             add rule ip router passing iifname wan ct state != {{ established, related }} drop"
        ))?;
        Ok(Home { player, router })
    }

    /// Makes a device in the core, starts a program, and waits until that holds the device.
    fn attach(&mut self, device: &str, words: &str) -> Result {
        self.core.run(&format!("ip tuntap add {device} mode tap"))?;
        self.core.run(&format!("ip link set {device} up"))?;
        // Each ends when its input does.
        let mut command = self.core.command(words);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        self.programs.push(command.spawn()?);
        let mut show = self.core.command(&format!("ip link show {device}"));
        let deadline = Instant::now() + Duration::from_secs(10);
        while !String::from_utf8(show.output()?.stdout)?.contains("LOWER_UP") {
            if Instant::now() > deadline {
                return Err(format!("`{words}` failed: {NEEDS}").into());
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        // The switch opens its socket after its device.
        std::thread::sleep(Duration::from_millis(200));
        Ok(())
    }
}

impl Drop for Internet {
    fn drop(&mut self) {
        for program in self.programs.iter_mut().rev() {
            _ = program.kill();
            _ = program.wait();
        }
    }
}

fn run(command: &mut Command) -> Result {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        _ => Err(format!("{command:?} failed: {NEEDS}").into()),
    }
}
