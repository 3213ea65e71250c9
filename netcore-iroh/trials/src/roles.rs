//! The processes of a trial: the service, a host, and guests. Each answers questions between frames.

use std::io::stdin;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::mpsc::{TryRecvError, channel};
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use netcore::prelude::*;
use netcore::session::{Directory, Pending, SessionError, SessionSettings, Sessions};
use netcore_iroh::Iroh;
use netcore_iroh_trials::camp::{self, Camper};
use netcore_iroh_trials::{Certificate, RunningService};

use crate::Result;

const FRAME: Duration = Duration::from_nanos(33_333_333);

#[derive(clap::Args)]
pub(crate) struct Options {
    service: SocketAddr,
    certificate: PathBuf,
    #[command(subcommand)]
    role: Role,
}

#[derive(clap::Subcommand)]
enum Role {
    Service {
        /// Lifts the limits that a hundred players on one machine would meet.
        #[arg(long)]
        for_crowd: bool,
    },
    Host {
        address: String,
    },
    Guests {
        count: usize,
        /// A join code, or a URL.
        server: String,
        #[arg(long)]
        relay_only: bool,
    },
}

impl Options {
    pub(crate) fn run(self) -> Result {
        let pem = Certificate::pem_in(&self.certificate);
        let url = format!("https://{}", self.service);
        let iroh = Iroh::new(&url)?.root_certificates(&pem)?;
        let game = |iroh| camp::game().allow_websocket().network(Iroh::NAME, iroh);
        let sessions = Sessions::new(&camp::game(), Directory::new(&url)?.root_certificates(&pem)?);
        match self.role {
            Role::Service { for_crowd } => {
                let mut config = Certificate::config_in(&self.certificate);
                if for_crowd {
                    config.directory.trusted_hosts.push(self.service.ip());
                    config.max_relay_clients_per_address = usize::MAX;
                    config.max_relay_bytes_per_second = 100_000_000.try_into()?;
                }
                let service = RunningService::at(self.service, config);
                play(|_, question| Ok(question.map(|_| service.address.to_string())))
            }
            Role::Host { address } => host(game(iroh), &address, &sessions),
            Role::Guests { count, server, relay_only } => {
                let url = match server.parse() {
                    Ok(code) => wait(sessions.join_by_code(code)).map(|url| url.to_string()),
                    Err(_) => Ok(server),
                };
                match url {
                    Ok(url) => guests(
                        &game(if relay_only { iroh.relay_only() } else { iroh }),
                        &url,
                        count,
                    ),
                    Err(error) => play(|_, question| Ok(question.map(|_| format!("{error:?}")))),
                }
            }
        }
    }
}

fn host(game: Game, address: &str, sessions: &Sessions) -> Result {
    let mut server = GameInstance::dedicated(game, address)?;
    server.set_sessions(sessions);
    play(|dt, question| {
        camp::wind_clock(server.world());
        server.tick(dt);
        let Some(question) = question else { return Ok(None) };
        let connections = server.stats().connections;
        Ok(Some(match question {
            "code" => {
                wait(sessions.create(SessionSettings::new("Friends").private(16)))?;
                wait(sessions.create_join_code())?.to_string()
            }
            "end" => wait(sessions.destroy()).map(|()| "ended")?.into(),
            "ban" => camp::ban_newest(server.world()).map_or("nobody", |()| "banned").into(),
            "url" => server.join_url().unwrap_or_default(),
            "frames" => camp::read_clock(server.world()).unwrap_or(0).to_string(),
            "bytes" => {
                let bytes = connections.iter().map(|it| it.bytes_sent + it.bytes_received);
                bytes.sum::<u64>().to_string()
            }
            _ => camp::paths(&server).join("; "),
        }))
    })
}

/// Each walks in a circle. The pause is the longest that the first went without a newer state.
fn guests(game: &Game, url: &str, count: usize) -> Result {
    let connect = |_| GameInstance::connect(game.clone(), url);
    let mut guests: Vec<_> = (0..count).map(connect).collect::<Result<_, _>>()?;
    let mut shown = None;
    let mut changed = Instant::now();
    let mut pause = Duration::ZERO;
    play(|dt, question| {
        for (number, guest) in guests.iter_mut().enumerate() {
            let world = guest.world();
            let angle = world.elapsed().as_secs_f32() + number as f32;
            if let Some(mut camper) = world.local_pawn::<Camper>().and_then(|it| world.get_mut(it))
            {
                *camper.at = 5.0 * Vec2::from_angle(angle);
            }
            guest.tick(dt);
        }
        if shown.is_some() {
            pause = pause.max(changed.elapsed());
        }
        let frame = camp::read_clock(guests[0].world());
        if frame > shown {
            shown = frame;
            changed = Instant::now();
        }
        Ok(question.map(|question| match question {
            "pause" => std::mem::take(&mut pause).as_millis().to_string(),
            "frames" => shown.unwrap_or(0).to_string(),
            "silence" => changed.elapsed().as_millis().to_string(),
            _ => state_of(&guests),
        }))
    })
}

/// The path that all guests play over, or else what keeps one from that.
fn state_of(guests: &[GameInstance]) -> String {
    let state = |guest: &GameInstance| match guest.disconnect_reason() {
        Some(reason) => format!("{reason:?}"),
        None if camp::read_clock(guest.world_ref()).is_none() => "joining".into(),
        None => camp::paths(guest).concat(),
    };
    let mut states: Vec<_> = guests.iter().map(state).collect();
    states.sort();
    states.dedup();
    states.join("; ")
}

/// Runs frames until the input ends. A frame gets the next question, and returns its answer.
fn play(mut frame: impl FnMut(Duration, Option<&str>) -> Result<Option<String>>) -> Result {
    let (sender, questions) = channel();
    std::thread::spawn(move || {
        stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let mut last = Instant::now();
    loop {
        std::thread::sleep(FRAME.saturating_sub(last.elapsed()));
        let dt = std::mem::replace(&mut last, Instant::now()).elapsed();
        let question = match questions.try_recv() {
            Err(TryRecvError::Disconnected) => return Ok(()),
            question => question.ok(),
        };
        let own_question = question.as_deref().filter(|&question| question != "cpu");
        match frame(dt, own_question)? {
            Some(answer) => println!("{answer}"),
            None if question.is_some() => {
                println!("{}", ProcessTime::now().as_duration().as_secs_f64());
            }
            None => {}
        }
    }
}

fn wait<T>(mut pending: Pending<T>) -> Result<T, SessionError> {
    loop {
        if let Some(result) = pending.try_take() {
            return result;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
