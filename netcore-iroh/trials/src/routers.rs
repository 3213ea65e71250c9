//! Friends join by a code from behind routers. Each case has an internet of its own.

use std::thread::sleep;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use netcore_iroh::Iroh;
use netcore_iroh_trials::Certificate;

use crate::Result;
use crate::child::{Child, Stage};
use crate::internet::{Home, Internet, Router, SERVICE_IP};

const DIRECT: &str = "iroh";
const RELAYED: &str = "iroh, relayed";
/// The longest pause in a guest's state that counts as no hitch, in milliseconds.
const UNNOTICED: u64 = 250;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// By default, all of them.
    cases: Vec<Case>,
    /// In milliseconds, each way between a router and the service.
    #[arg(long, default_value_t = 10)]
    delay: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    Ordinary,
    PathLost,
    RandomHost,
    RandomGuest,
    RandomBoth,
    UdpBlocked,
    RelayDies,
    BadCodes,
    Ban,
}

impl Options {
    pub(crate) fn run(self) -> Result {
        let cases = if self.cases.is_empty() { Case::value_variants() } else { &self.cases };
        for case in cases {
            let name = case.to_possible_value().ok_or("the case has no name")?;
            println!("{}", name.get_name());
            case.run(self.delay)?;
        }
        Ok(())
    }
}

impl Case {
    fn run(self, delay_ms: u32) -> Result {
        let (host, guest) = match self {
            Self::RandomHost => (Router::Random, Router::Ordinary),
            Self::RandomGuest => (Router::Ordinary, Router::Random),
            Self::RandomBoth => (Router::Random, Router::Random),
            _ => (Router::Ordinary, Router::Ordinary),
        };
        let certificate = Certificate::new(SERVICE_IP);
        let service = format!("{SERVICE_IP}:443");
        let stage = Stage { service: &service, certificate: certificate.folder() };
        let mut internet = Internet::new(delay_ms)?;
        let host_home = internet.add_home(host)?;
        let home = internet.add_home(guest)?;
        let service = Some(start_service(stage, &internet)?);
        let mut host = Child::start(stage, host_home.namespace(), &["host", Iroh::ADDRESS])?;
        let code = host.ask("code")?;
        let mut evening = Evening { stage, service, host, code, home, internet };
        match self {
            Self::Ordinary => evening.goes_direct().map(drop),
            Self::PathLost => evening.loses_its_direct_path(),
            Self::RandomHost | Self::RandomGuest | Self::RandomBoth => evening.plays_somehow(),
            Self::UdpBlocked => evening.plays_without_udp(),
            Self::RelayDies => evening.outlives_the_relay(),
            Self::BadCodes => evening.explains_bad_codes(),
            Self::Ban => evening.bans_one_home(),
        }
    }
}

fn start_service(stage: Stage<'_>, internet: &Internet) -> Result<Child> {
    let mut service = Child::start(stage, internet.namespace(), &["service"])?;
    service.ask("address")?;
    Ok(service)
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Waits for a guest's state.
fn reaches(guest: &mut Child, state: &str, within: u64) -> Result<Duration> {
    // An error's details follow its name in brackets.
    guest.until("state", seconds(within), |now| now.split('(').next() == Some(state))
}

/// Plays on, and fails if the guest's state has paused for longer than `limit` since it was last asked.
fn plays(guest: &mut Child, time: u64, limit: u64, what: &str) -> Result {
    sleep(seconds(time));
    let pause: u64 = guest.ask_for("pause")?;
    let state = guest.ask("state")?;
    println!("    {what}: plays over {state}; the longest pause was {pause} ms");
    if pause <= limit { Ok(()) } else { Err(format!("that is over {limit} ms").into()) }
}

/// Waits for a guest to get new state again.
fn resumes(guest: &mut Child, within: u64) -> Result<Duration> {
    let is_recent = |silence: &str| silence.parse().is_ok_and(|ms: u64| ms < UNNOTICED);
    guest.until("silence", seconds(within), is_recent)
}

/// A service, a host with a code, and the home of a guest.
struct Evening<'a> {
    stage: Stage<'a>,
    service: Option<Child>,
    host: Child,
    code: String,
    home: Home,
    internet: Internet,
}

impl Evening<'_> {
    fn guest_at(&self, home: &Home, server: &str) -> Result<Child> {
        Child::start(self.stage, home.namespace(), &["guests", "1", server])
    }

    fn guest(&self) -> Result<Child> {
        self.guest_at(&self.home, &self.code.to_lowercase())
    }

    /// Waits until a guest has the state that the host has now.
    fn catches_up(&mut self, guest: &mut Child) -> Result<Duration> {
        let start = Instant::now();
        let frame: u64 = self.host.ask_for("frames")?;
        guest
            .until("frames", seconds(1), |shown| shown.parse().is_ok_and(|it: u64| it >= frame))?;
        Ok(start.elapsed())
    }

    fn goes_direct(&mut self) -> Result<Child> {
        let mut guest = self.guest()?;
        println!("    Direct {:.2?} after the code was entered", reaches(&mut guest, DIRECT, 3)?);
        self.host.until("path", seconds(1), |path| path == DIRECT)?;
        plays(&mut guest, 3, UNNOTICED, "The guest")?;
        Ok(guest)
    }

    fn loses_its_direct_path(&mut self) -> Result {
        let mut guest = self.goes_direct()?;
        self.home.block_udp()?;
        reaches(&mut guest, RELAYED, 2)?;
        self.home.allow_udp()?;
        println!("    Direct again {:.2?} after a short cut", reaches(&mut guest, DIRECT, 2)?);
        plays(&mut guest, 1, UNNOTICED, "Through that cut")?;

        // This one lasts until iroh has given the path up.
        self.home.block_udp()?;
        reaches(&mut guest, RELAYED, 2)?;
        self.host.until("path", seconds(2), |path| path == RELAYED)?;
        plays(&mut guest, 15, UNNOTICED, "With its direct path cut")?;
        self.home.allow_udp()?;
        println!("    Direct again after {:.2?}", reaches(&mut guest, DIRECT, 90)?);
        plays(&mut guest, 3, UNNOTICED, "Through that move")
    }

    fn plays_somehow(&mut self) -> Result {
        let mut guest = self.guest()?;
        let time = guest.until("state", seconds(5), |state| state.starts_with(DIRECT))?;
        println!("    In after {time:.2?}");
        plays(&mut guest, 8, UNNOTICED, "The guest")
    }

    fn plays_without_udp(&mut self) -> Result {
        self.home.block_udp()?;
        let mut guest = self.guest()?;
        println!("    In by the relay after {:.2?}", reaches(&mut guest, RELAYED, 5)?);
        plays(&mut guest, 8, UNNOTICED, "The guest")?;
        // After a short rest the last standby connection is still open, and after a long one it is not.
        for rest in [2, 10, 2, 10, 0] {
            self.home.cut_for(seconds(2))?;
            println!(
                "    After a cut of 2 s, it was current in {:.2?}",
                self.catches_up(&mut guest)?
            );
            sleep(seconds(rest));
        }

        let role = ["host", &format!("{SERVICE_IP}:7777")];
        let mut dedicated = Child::start(self.stage, self.internet.namespace(), &role)?;
        let mut guest = self.guest_at(&self.home, &dedicated.ask("url")?)?;
        println!("    On a dedicated server after {:.2?}", reaches(&mut guest, "websocket", 3)?);
        plays(&mut guest, 3, UNNOTICED, "The guest")
    }

    fn outlives_the_relay(&mut self) -> Result {
        let mut direct = self.goes_direct()?;
        let blocked = self.internet.add_home(Router::Ordinary)?;
        blocked.block_udp()?;
        let mut relayed = self.guest_at(&blocked, &self.code)?;
        reaches(&mut relayed, RELAYED, 5)?;

        self.service = None;
        sleep(seconds(3));
        if relayed.ask_for::<u64>("silence")? < 2000 {
            return Err("the relayed guest plays without its relay".into());
        }
        self.service = Some(start_service(self.stage, &self.internet)?);
        let time = resumes(&mut relayed, 17)?;
        println!("    After an outage of 3 s, the relayed guest resumed in {time:.2?}");
        // A heartbeat brings the code back.
        sleep(seconds(10));
        reaches(&mut self.guest()?, DIRECT, 5)?;
        println!("    The old code lets a new guest in");

        self.service = None;
        let death = Instant::now();
        reaches(&mut relayed, "TimedOut", 30)?;
        println!("    With no relay, the relayed guest timed out after {:.2?}", death.elapsed());
        plays(&mut direct, 3, UNNOTICED, "The direct guest, through all that")?;
        self.home.cut_for(seconds(2))?;
        println!("    After a cut of 2 s, it resumed in {:.2?}", resumes(&mut direct, 10)?);
        direct.ask("pause")?;
        plays(&mut direct, 30, UNNOTICED, "Still without a relay")
    }

    fn bans_one_home(&mut self) -> Result {
        let other_home = self.internet.add_home(Router::Ordinary)?;
        for home in [&self.home, &other_home] {
            home.block_udp()?;
        }
        let mut pest = self.guest()?;
        reaches(&mut pest, RELAYED, 5)?;
        self.host.ask("ban")?;
        reaches(&mut pest, "Banned", 5)?;
        reaches(&mut self.guest()?, "Banned", 5)?;
        reaches(&mut self.guest_at(&other_home, &self.code)?, RELAYED, 5)?;
        println!("    A banned guest stays out with a new key, and another at that relay gets in");
        Ok(())
    }

    fn explains_bad_codes(&mut self) -> Result {
        let fails = |evening: &Self, code: &str, error: &str| -> Result {
            let mut guest = evening.guest_at(&evening.home, code)?;
            reaches(&mut guest, error, 10)?;
            println!("    {}", guest.ask("state")?);
            Ok(())
        };
        let wrong = if self.code == "AAA-AAAA" { "CCC-CCCC" } else { "AAA-AAAA" };
        fails(self, wrong, "WrongCode")?;
        self.host.ask("end")?;
        fails(self, &self.code, "ExpiredCode")?;
        self.service = None;
        fails(self, &self.code, "Unreachable")
    }
}
