//! What a backend of the user's own is told, and what it cannot get wrong.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use netcore::session::{
    FoundSession, InMemory, Invite, JoinRequest, Listing, Reply, Search, SessionBackend,
    SessionError, SessionId, SessionPlayer, SessionSettings,
};

use crate::directory_service::listing;
use crate::rig::Rig;

/// A platform that reports its calls, and answers `create` from its callbacks.
struct Platform {
    calls: Sender<String>,
    creating: Option<Reply<SessionId>>,
}

fn platform() -> (Platform, Receiver<String>) {
    let (calls, heard) = channel();
    (Platform { calls, creating: None }, heard)
}

impl Platform {
    fn note(&self, call: impl Into<String>, reply: Reply<()>) {
        _ = self.calls.send(call.into());
        reply.send(Ok(()));
    }
}

impl SessionBackend for Platform {
    fn create(&mut self, _: &Listing, reply: Reply<SessionId>) {
        self.creating = Some(reply);
    }

    fn tick(&mut self) {
        if let Some(reply) = self.creating.take() {
            reply.send("lobby-7".parse());
        }
    }

    fn update(&mut self, listing: &Listing, reply: Reply<()>) {
        self.note(format!("update {}", listing.name()), reply);
    }

    fn destroy(&mut self, reply: Reply<()>) {
        self.note("destroy", reply);
    }

    fn start(&mut self, _: &Listing, reply: Reply<()>) {
        self.note("start", reply);
    }

    fn end(&mut self, _: &Listing, reply: Reply<()>) {
        self.note("end", reply);
    }

    fn register_player(&mut self, player: &SessionPlayer, listing: &Listing, reply: Reply<()>) {
        let is_remote = matches!(player, SessionPlayer::Playing { connection: Some(_), .. });
        self.note(format!("register {is_remote} {}", listing.players()), reply);
    }

    fn unregister_player(&mut self, _: &SessionPlayer, listing: &Listing, reply: Reply<()>) {
        self.note(format!("unregister {}", listing.players()), reply);
    }

    fn invite(&mut self, to: &str, _: &Invite, reply: Reply<()>) {
        self.note(format!("invite {to}"), reply);
    }

    /// Ignores the search.
    fn find(&mut self, _: &Search, reply: Reply<Vec<FoundSession>>) {
        let found = |(game, ping): (&str, Option<u64>)| {
            let mut listing = listing("127.0.0.1:7777");
            listing["game"] = game.into();
            let listing = serde_json::from_value(listing).unwrap();
            FoundSession::new("x".parse().unwrap(), listing, ping.map(Duration::from_millis))
        };
        let all = [("heroes", None), ("heroes", Some(9)), ("other", Some(1)), ("heroes", Some(5))];
        reply.send(Ok(all.map(found).into()));
    }

    /// Forgets to answer.
    fn join(&mut self, _: &JoinRequest, _: Reply<Listing>) {}
}

#[test]
fn a_backend_hears_each_change_once() {
    let mut rig = Rig::<InMemory>::new();
    let (platform, calls) = platform();
    let host = rig.server_on(platform);
    let id = rig.wait(host.sessions.create(SessionSettings::new("a"))).unwrap();
    assert_eq!(id.as_str(), "lobby-7");
    rig.wait(host.sessions.invite("bo")).unwrap();
    let guest = rig.travel(rig.browser(), host.sessions.listing().unwrap().url().unwrap());
    rig.wait(host.sessions.start()).unwrap();
    rig.wait(host.sessions.update(SessionSettings::new("b"))).unwrap();
    rig.quit(&guest);
    rig.until("the leave", |_| host.sessions.listing().unwrap().players() == 0);
    rig.wait(host.sessions.end()).unwrap();
    for _ in 0..10 {
        rig.frame();
    }
    rig.quit(&host);
    assert_eq!(
        calls.try_iter().collect::<Vec<_>>(),
        ["invite bo", "register true 1", "start", "update b", "unregister 0", "end", "destroy"]
    );
}

#[test]
fn a_careless_backend_still_gives_right_results() {
    let mut rig = Rig::<InMemory>::new();
    let sessions = rig.server_on(platform().0).sessions;
    let found = rig.wait(sessions.find(Search::new().limit(2))).unwrap();
    let pings: Vec<_> = found.iter().map(|found| found.ping().unwrap().as_millis()).collect();
    assert_eq!(pings, [5, 9]);
    assert!(matches!(rig.wait(sessions.join(&found[0])), Err(SessionError::Backend(_))));
    assert_eq!(sessions.id(), None);
}

#[test]
fn an_invite_reads_back_and_stays_out_of_logs() {
    let code = "00112233445566778899aabbccddeeff";
    let invite: Invite = format!("lobby-7.{code}").parse().unwrap();
    assert_eq!(invite.to_string(), format!("lobby-7.{code}"));
    assert!(!format!("{invite:?}").contains(code));
    for text in ["", code, "lobby-7.0011", &format!("../x.{code}"), &format!("x.+{}", &code[1..])] {
        assert!(matches!(text.parse::<Invite>(), Err(SessionError::Invalid(_))), "{text}");
    }
}
