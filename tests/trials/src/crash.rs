//! A server that records a match and lists a session gets SIGKILL.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use netcore::prelude::*;
use netcore::replay::{Playback, Recording, Replay};
use netcore::session::{Directory, Search, SessionSettings, Sessions};
use netcore_directory::{Config, Server};
use tokio::runtime::{Builder, Runtime};

use crate::Result;
use crate::child::{Child, Lines};
use crate::frames::{self, expect};
use crate::player::Player;
use crate::squad::{Squad, game};

#[derive(clap::Args)]
pub(crate) struct Options {
    #[arg(long, default_value_t = 8)]
    clients: usize,
    /// Of the match, before the server is killed.
    #[arg(long, default_value_t = 20)]
    seconds: u64,
    /// The clients' time-out, in seconds.
    #[arg(long, default_value_t = 20)]
    timeout: u64,
    /// The directory's, in seconds.
    #[arg(long, default_value_t = 30)]
    expiry: u64,
}

impl Options {
    pub(crate) fn run(self) -> Result {
        let game = game().timeout(Duration::from_secs(self.timeout));
        let directory = serve_directory(Duration::from_secs(self.expiry))?;
        let sessions =
            Sessions::new(&game, Directory::new(&directory)?.ping_timeout(Duration::ZERO));
        let runtime = runtime()?;
        let is_listed = || runtime.block_on(sessions.find(Search::new())).map(|it| !it.is_empty());
        let folder = tempfile::tempdir()?;
        let replay = folder.path().join("match.replay");

        let server = Child::start(&["doomed", &directory, &replay.display().to_string()])?;
        let url = server.said.wait()?;
        let started = Instant::now();
        let mut squad = Squad::default();
        squad.add(&game, &url, self.clients, Player::hunter)?;
        frames::until(|dt| {
            squad.play(dt);
            Ok(squad.all_in_match())
        })?;
        for dt in frames::lasting(Duration::from_secs(self.seconds)) {
            squad.play(dt);
        }
        squad.check_nobody_dropped()?;
        expect(is_listed()?, "the session was not listed")?;

        drop(server);
        let lived = started.elapsed();
        let killed = Instant::now();
        println!("Killed the server after {lived:.1?}");
        let mut timed_out = None;
        let mut expired = None;
        frames::until(|dt| {
            squad.play(dt);
            if squad.clients().all(|client| client.disconnect_reason().is_some()) {
                timed_out.get_or_insert_with(|| killed.elapsed());
            }
            if expired.is_none() && !is_listed()? {
                expired = Some(killed.elapsed());
            }
            Ok(expect(timed_out.is_some(), "a client still waits for the server")
                .and(expect(expired.is_some(), "the session is still listed")))
        })?;
        for reason in squad.clients().filter_map(GameInstance::disconnect_reason) {
            expect(reason == DisconnectReason::TimedOut, &format!("a client was told: {reason}"))?;
        }
        if let Some((timed_out, expired)) = timed_out.zip(expired) {
            println!("After {timed_out:.1?} every client has: {}", DisconnectReason::TimedOut);
            println!("After {expired:.1?} the session is gone");
        }
        println!("The replay plays to {:.1?}", self.play(&replay)?);
        Ok(())
    }

    fn play(&self, path: &Path) -> Result<Duration> {
        let mut replay = Replay::open(path)?;
        expect(!replay.is_complete(), "the server closed its replay, so it was not killed")?;
        replay.verify(|_| {})?;
        let mut playback = Playback::new(game(), replay)?;
        while !playback.is_at_end() {
            playback.tick(Duration::from_millis(100))?;
        }
        let players = playback.world().player_states().count();
        expect(players == self.clients, &format!("the replay ends with {players} players"))?;
        Ok(playback.time())
    }
}

fn runtime() -> Result<Runtime> {
    Ok(Builder::new_current_thread().enable_all().build()?)
}

/// It runs until the process ends. Gives its URL.
fn serve_directory(expiry: Duration) -> Result<String> {
    let runtime = runtime()?;
    let mut config = Config::default();
    config.expiry = expiry;
    let server = runtime.block_on(Server::bind("127.0.0.1:0".parse()?, config))?;
    let url = format!("http://{}", server.local_addr());
    std::thread::spawn(move || runtime.block_on(server.run()));
    Ok(url)
}

/// The server's process. It says its join URL.
#[derive(clap::Args)]
pub(crate) struct Doomed {
    directory: String,
    replay: PathBuf,
}

impl Doomed {
    pub(crate) fn run(self) -> Result {
        let lobby = "/Lobby?countdown=0?seconds=3600";
        let mut server = GameInstance::dedicated_at(game(), "127.0.0.1:0", lobby)?;
        let sessions = Sessions::new(&game(), Directory::new(&self.directory)?);
        server.set_sessions(&sessions);
        runtime()?.block_on(sessions.create(SessionSettings::new("Doomed")))?;
        let _recording = Recording::start(server.world(), &self.replay)?;
        println!("{}", server.join_url().ok_or("the server has no URL")?);

        let parent = Lines::of(std::io::stdin());
        frames::endless().try_for_each(|dt| {
            server.tick(dt);
            parent.poll().map(drop)
        })
    }
}
