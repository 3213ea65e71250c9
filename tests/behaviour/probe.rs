//! An actor that writes down each of its callbacks, and can be scripted from inside them.

use std::sync::Arc;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

#[derive(Replicate, Default)]
pub(crate) struct Probe {
    #[replicated]
    pub(crate) name: String,
    #[replicated(notify = on_value)]
    pub(crate) value: u32,
    #[replicated(cond = OwnerOnly)]
    pub(crate) secret: u32,
    #[replicated(notify = on_friend)]
    pub(crate) friend: Option<NetRef<Probe>>,
    #[replicated]
    pub(crate) blob: Vec<u8>,
    /// The number of each call that ran here, with `value` as it was then.
    pub(crate) calls: Vec<(u32, u32)>,
    pub(crate) caller: Option<NetRef<PlayerController>>,
    pub(crate) payloads: Vec<Vec<u8>>,
}

impl Actor for Probe {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        self.report(ctx, "begins");
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        self.report(ctx, &format!("ends {reason:?}"));
    }

    fn owner_changed(&mut self, ctx: &mut Ctx<Self>, old: Option<NetId>) {
        self.report(ctx, if old.is_some() { "leaves owner" } else { "gains owner" });
    }

    fn role_changed(&mut self, ctx: &mut Ctx<Self>, old: NetRole) {
        self.report(ctx, &format!("was {old:?}"));
    }
}

#[rpcs]
impl Probe {
    #[rpc(server, reliable)]
    pub(crate) fn ask(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        self.called(ctx, "ask", number);
    }

    #[rpc(server)]
    pub(crate) fn hint(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        self.called(ctx, "hint", number);
    }

    #[rpc(client, reliable)]
    pub(crate) fn tell(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        self.called(ctx, "tell", number);
    }

    #[rpc(client)]
    pub(crate) fn whisper(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        self.called(ctx, "whisper", number);
    }

    #[rpc(multicast, reliable)]
    pub(crate) fn announce(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        self.called(ctx, "announce", number);
    }

    #[rpc(multicast)]
    pub(crate) fn flash(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        self.called(ctx, "flash", number);
    }

    /// Refuses 0.
    #[rpc(server, reliable, validate)]
    pub(crate) fn checked(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        self.called(ctx, "checked", number);
    }

    fn checked_validate(&self, number: &u32) -> bool {
        *number != 0
    }

    #[rpc(server, reliable)]
    pub(crate) fn upload(&mut self, payload: Vec<u8>) {
        self.payloads.push(payload);
    }

    #[rpc(server)]
    pub(crate) fn toss_up(&mut self, payload: Vec<u8>) {
        self.payloads.push(payload);
    }

    #[rpc(client, reliable)]
    pub(crate) fn download(&mut self, payload: Vec<u8>) {
        self.payloads.push(payload);
    }

    #[rpc(client)]
    pub(crate) fn toss_down(&mut self, payload: Vec<u8>) {
        self.payloads.push(payload);
    }

    fn on_value(&mut self, ctx: &mut Ctx<Self>, old: u32) {
        self.report(ctx, &format!("value {old} to {}", self.value));
    }

    fn on_friend(&mut self, ctx: &mut Ctx<Self>) {
        let friend = self.friend.and_then(|friend| ctx.get(friend));
        let event = format!("sees {}", friend.map_or("nobody", |friend| &friend.name));
        self.report(ctx, &event);
    }

    fn called(&mut self, ctx: &mut Ctx<Self>, rpc: &str, number: u32) {
        self.calls.push((number, self.value));
        self.caller = ctx.caller();
        self.report(ctx, &format!("{rpc} {number}"));
    }

    fn report(&self, ctx: &mut Ctx<Self>, event: &str) {
        let event = format!("{} {event}", self.name);
        note(ctx, event.clone());
        if let Some(Script(script)) = ctx.resource::<Script>().cloned() {
            script(&event, ctx);
        }
    }
}

struct Events(Vec<String>);

#[derive(Clone)]
struct Script(Arc<Reaction>);

type Reaction = dyn Fn(&str, &mut Ctx<Probe>) + Send + Sync;

pub(crate) fn note(world: &mut World, event: impl Into<String>) {
    match world.resource_mut::<Events>() {
        Some(events) => events.0.push(event.into()),
        None => world.insert_resource(Events(vec![event.into()])),
    }
}

/// Takes what has been noted in this world.
pub(crate) fn events(world: &mut World) -> Vec<String> {
    world.remove_resource::<Events>().map_or_else(Vec::new, |events| events.0)
}

pub(crate) const NOTHING: [&str; 0] = [];

/// Runs `action` inside each callback in this world that notes `event`.
pub(crate) fn react(
    world: &mut World,
    event: &'static str,
    action: impl Fn(&mut Ctx<Probe>) + Send + Sync + 'static,
) {
    world.insert_resource(Script(Arc::new(move |noted, ctx| {
        if noted == event {
            action(ctx);
        }
    })));
}

pub(crate) fn probe(name: &str) -> Probe {
    Probe { name: name.into(), ..Probe::default() }
}

pub(crate) fn game() -> Game {
    Game::new("probes").actor::<Probe>()
}

/// A dedicated server with `N` clients that have joined.
pub(crate) fn joined<const N: usize>(game: Game, link: Link, seed: u64) -> (Sim, [ClientId; N]) {
    let mut sim = Sim::dedicated(game, seed);
    let clients = [(); N].map(|()| sim.connect(link));
    sim.settle();
    (sim, clients)
}

/// Spawns an actor, lets it reach the clients, and forgets the events so far.
pub(crate) fn placed(sim: &mut Sim, clients: &[ClientId], actor: Probe) -> NetRef<Probe> {
    let actor = sim.server().spawn(actor);
    settle_and_forget(sim, clients);
    actor
}

/// As [`placed`], for an actor that the first of `clients` owns.
pub(crate) fn owned(sim: &mut Sim, clients: &[ClientId], actor: Probe) -> NetRef<Probe> {
    let owner = Spawn::new().owner(sim.controller(clients[0]));
    let actor = sim.server().spawn_with(actor, owner);
    settle_and_forget(sim, clients);
    actor
}

pub(crate) fn settle_and_forget(sim: &mut Sim, clients: &[ClientId]) {
    sim.settle();
    events(sim.server());
    for &client in clients.iter() {
        _ = events(sim.client(client));
    }
}

/// The numbers of the calls that ran on an actor in this world.
pub(crate) fn numbers(world: &World, actor: NetRef<Probe>) -> Vec<u32> {
    world.get(actor).unwrap().calls.iter().map(|&(number, _)| number).collect()
}

pub(crate) fn noise(len: usize, seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Steps until `is_done`, and returns how many steps that took.
#[track_caller]
pub(crate) fn step_until(sim: &mut Sim, mut is_done: impl FnMut(&mut Sim) -> bool) -> u32 {
    for steps in 0..30 * 600 {
        if is_done(sim) {
            return steps;
        }
        sim.step();
    }
    panic!("it did not happen in ten minutes");
}
