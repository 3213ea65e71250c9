//! A game with single-use tickets and saved gold. A test decides when its backend answers.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

pub(crate) const SECOND: Duration = Duration::from_secs(1);

/// The kinds of work that a backend does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Work {
    Issue,
    Check,
    Load,
    Save,
}

type Job = Box<dyn FnOnce(&mut Records) + Send>;

#[derive(Default)]
pub(crate) struct Records {
    /// The account of each ticket that is still good.
    tickets: HashMap<String, String>,
    /// The server that each ticket was asked for.
    pub(crate) audiences: Vec<String>,
    pub(crate) gold: HashMap<String, i32>,
    log: Vec<String>,
    slow: HashSet<Work>,
    pub(crate) waiting: Vec<(Work, Job)>,
}

#[derive(Clone, Default)]
pub(crate) struct Backend(Arc<Mutex<Records>>);

impl Backend {
    pub(crate) fn records(&self) -> MutexGuard<'_, Records> {
        self.0.lock().unwrap()
    }

    fn start(&self, work: Work, job: impl FnOnce(&mut Records) + Send + 'static) {
        let mut records = self.records();
        if records.slow.contains(&work) {
            records.waiting.push((work, Box::new(job)));
        } else {
            job(&mut records);
        }
    }

    /// Work of this kind waits from now on.
    pub(crate) fn delay(&self, work: Work) {
        self.records().slow.insert(work);
    }

    /// Does the job at this place among those that wait.
    pub(crate) fn finish(&self, place: usize) {
        let mut records = self.records();
        let (_, job) = records.waiting.remove(place);
        job(&mut records);
    }

    /// Does all that waits, and delays no more.
    pub(crate) fn catch_up(&self) {
        self.records().slow.clear();
        while self.waiting() > 0 {
            self.finish(0);
        }
    }

    pub(crate) fn waiting(&self) -> usize {
        self.records().waiting.len()
    }

    fn note(&self, line: String) {
        self.records().log.push(line);
    }

    /// The hooks that have run since the last call.
    pub(crate) fn log(&self) -> Vec<String> {
        std::mem::take(&mut self.records().log)
    }

    /// A player's `?user=` is who has signed in at that machine, and a score is their gold.
    pub(crate) fn game(&self) -> Game {
        let [for_mode, for_client, for_leave] = [(); 3].map(|()| self.clone());
        Game::new("realm")
            .map("Town", Map::new())
            .map("Cave", Map::new().load(load_unless_blocked))
            .mode(move || Realm(for_mode.clone()))
            .credentials(move |_, request| for_client.issue(request))
            .on_leave(move |world, player, reason| for_leave.save(world, player, reason))
    }

    fn issue(&self, request: CredentialRequest) {
        let Some(user) = request.options().get("user").map(str::to_owned) else {
            return request.skip();
        };
        self.start(Work::Issue, move |records| {
            records.audiences.push(request.server().unwrap().authority());
            let ticket = format!("hush-{}", records.audiences.len());
            if !request.options().contains("forged") {
                records.tickets.insert(ticket.clone(), user);
            }
            request.send(ticket);
        });
    }

    fn save(&self, world: &mut World, player: NetRef<PlayerController>, reason: &DisconnectReason) {
        let Some(account) = world.account_of(player).map(str::to_owned) else { return };
        self.note(format!("leave {account} {reason:?}"));
        let gold = score(world, player);
        let hold = world.hold_account(&account);
        self.start(Work::Save, move |records| {
            records.gold.insert(account, gold);
            drop(hold);
        });
    }
}

/// A machine with this resource does not finish loading the cave.
pub(crate) struct Blocked;

fn load_unless_blocked(world: &mut World) -> Loading {
    if world.resource::<Blocked>().is_some() { Loading::Pending } else { Loading::Done }
}

struct Gold(i32);

/// Marks a server to which a player has come back.
pub(crate) struct CameBack;

struct Realm(Backend);

impl GameMode for Realm {
    fn pre_login(&mut self, world: &mut World, applicant: &Applicant) -> Admission {
        assert!(!format!("{applicant:?}").contains("hush"));
        if applicant.came_back {
            world.insert_resource(CameBack);
        }
        let Some(ticket) = applicant.credential.clone() else { return Admission::accept() };
        let (admission, answer) = Admission::later();
        self.0.start(Work::Check, move |records| {
            answer.send(match records.tickets.remove(ticket.as_str().unwrap()) {
                Some(account) => Admission::accept().exclusive_account(account).with(Gold(-1)),
                None => Admission::refuse("bad ticket"),
            });
        });
        admission
    }

    fn load_profile(
        &mut self,
        world: &mut World,
        applicant: &Applicant,
        account: &str,
    ) -> Admission {
        assert!(applicant.credential.is_none());
        assert_eq!(world.player_with_account(account), None);
        self.0.note(format!("load {account}"));
        let account = account.to_owned();
        let (admission, answer) = Admission::later();
        self.0.start(Work::Load, move |records| {
            answer.send(match records.gold.get(&account).copied().unwrap_or(0) {
                ..0 => Admission::refuse("in debt"),
                gold => Admission::accept().named(account).with(Gold(gold)),
            });
        });
        admission
    }

    fn login(&mut self, world: &mut World, player: NetRef<PlayerController>, login: &mut Login) {
        let Some(Gold(gold)) = login.take() else { return };
        self.0.note(format!("login {}", world.account_of(player).unwrap()));
        let state = world.player_state(player).unwrap();
        world.get_mut(state).unwrap().score = gold;
    }
}

pub(crate) fn realm(seed: u64) -> (Sim, Backend) {
    let backend = Backend::default();
    (Sim::dedicated(backend.game(), seed), backend)
}

/// Connects, and waits until the client is in or out.
pub(crate) fn join(sim: &mut Sim, options: &str, link: Link) -> ClientId {
    let client = sim.connect_with_options(options, link);
    sim.settle();
    client
}

pub(crate) fn is_in(sim: &Sim, client: ClientId) -> bool {
    let world = sim.client_ref(client);
    !world.is_server()
        && sim.disconnect_reason(client).is_none()
        && world.local_controller().is_some()
}

pub(crate) fn score(world: &World, player: NetRef<PlayerController>) -> i32 {
    world.get(world.player_state(player).unwrap()).unwrap().score
}

#[track_caller]
pub(crate) fn earn(world: &mut World, account: &str, gold: i32) {
    world.add_score(world.player_with_account(account).unwrap(), gold);
}

#[track_caller]
pub(crate) fn gold(world: &World, account: &str) -> i32 {
    score(world, world.player_with_account(account).unwrap())
}

/// Those of the players who are in, sorted.
pub(crate) fn accounts(world: &World) -> Vec<&str> {
    let players = world.controllers().into_iter();
    let mut accounts: Vec<_> = players.filter_map(|player| world.account_of(player)).collect();
    accounts.sort_unstable();
    accounts
}

pub(crate) fn refused(message: &str) -> Option<DisconnectReason> {
    Some(DisconnectReason::Refused(message.into()))
}

pub(crate) const REPLACED: Option<DisconnectReason> = Some(DisconnectReason::Replaced);
