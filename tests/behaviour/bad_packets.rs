//! Damaged packets cost at most the connection that they are on.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Direction, Link, Sim};

use crate::links::bad;
use crate::probe::*;

#[derive(NetValue, Default, Clone)]
enum Cargo {
    #[default]
    Empty,
    Fuel(#[net(range = 0.0..=1.0, precision = 0.01)] f32),
    Boxes(Vec<Cargo>, BTreeMap<char, Duration>),
}

#[derive(Replicate, Default)]
struct Ship {
    #[replicated(location, precision = 0.1)]
    position: Vec3,
    #[replicated(cond = SkipOwner)]
    heading: Quat,
    #[replicated(notify = on_change)]
    cargo: Cargo,
    #[replicated(notify = on_change)]
    crew: NetVec<Option<NetRef<Probe>>>,
    #[replicated(notify = on_change)]
    log: NetMap<u8, String>,
}

impl Actor for Ship {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Gun::default()).add(Gun::default());
    }
}

#[rpcs]
impl Ship {
    #[rpc(server, reliable, any_client, rate = 20)]
    fn load(&mut self, cargo: Cargo) {
        self.cargo = cargo;
    }

    fn on_change(&mut self, ctx: &mut Ctx<Self>) {
        let spark = ctx.spawn_local(probe("spark"));
        ctx.set_owner(spark, ctx.this());
        ctx.destroy(spark);
    }
}

#[derive(Replicate, Default)]
struct Gun {
    #[replicated]
    heat: u16,
    #[replicated(cond = OwnerOnly)]
    shells: NetVec<u8>,
}

impl Subobject for Gun {}

#[rpcs]
impl Gun {
    #[rpc(multicast, reliable)]
    fn bang(&mut self) {}

    #[rpc(multicast)]
    fn smoke(&mut self, _at: Vec3) {}
}

fn busy_game() -> Game {
    let game = game().actor::<Ship>().subobject::<Gun>().timeout(Duration::from_secs(4));
    game.relevancy_grace(Duration::ZERO)
        .level("port", |level| _ = level.place(Ship::default()))
        .on_join(|world, controller| {
            let pawn = world.spawn(probe("pawn"));
            world.possess(controller, pawn);
        })
}

fn pick<T: Replicate>(world: &World, rng: &mut Rng) -> NetRef<T> {
    rng.choice(world.refs::<T>()).unwrap_or_default()
}

fn cargo(rng: &mut Rng) -> Cargo {
    match rng.u8(..4) {
        0 => Cargo::Boxes(vec![cargo(rng), cargo(rng)], [(rng.char(..), Duration::MAX)].into()),
        1 => Cargo::Empty,
        _ => Cargo::Fuel(rng.f32()),
    }
}

fn stir_server(world: &mut World, rng: &mut Rng) -> Option<()> {
    let (ship, gun, pawn) = (pick::<Ship>(world, rng), pick::<Gun>(world, rng), pick(world, rng));
    match rng.u8(..18) {
        0 if world.refs::<Ship>().len() < 6 => _ = world.spawn(Ship::default()),
        0 => world.destroy(ship),
        1 => _ = world.add_subobject(if rng.bool() { ship.id() } else { gun.id() }, Gun::default()),
        2 => world.destroy(gun),
        3 => world.set_owner(ship, pawn),
        4 => world.get_mut(ship)?.position.x += rng.f32(),
        5 => world.get_mut(ship)?.position.y = rng.f32() * 18_000.0,
        6 => world.get_mut(ship)?.heading = Quat::from_rotation_x(rng.f32()),
        7 => world.get_mut(ship)?.crew.insert(0, Some(pawn)),
        8 => _ = world.get_mut(ship)?.log.insert(rng.u8(..8), "é".repeat(rng.usize(..9))),
        9 => _ = world.get_mut(ship)?.log.remove(&rng.u8(..8)),
        10 => world.get_mut(ship)?.crew.clear(),
        11 => world.get_mut(gun)?.heat ^= rng.u16(..20),
        12 => world.get_mut(gun)?.shells.push(rng.u8(..)),
        13 => _ = world.rpc(gun).bang(),
        14 => _ = world.rpc(gun).smoke(Vec3::X),
        15 if rng.u8(..8) == 0 => world.get_mut(pawn)?.blob = noise(rng.usize(..2000), 0),
        16 if rng.u8(..8) == 0 => world.tear_off(ship),
        17 => world.set_replicates(ship, rng.u8(..4) > 0),
        _ => _ = world.rpc(pawn).tell(0),
    }
    Some(())
}

fn stir_client(world: &mut World, rng: &mut Rng) {
    let (ship, pawn) = (pick::<Ship>(world, rng), world.local_pawn::<Probe>().unwrap_or_default());
    match rng.u8(..30) {
        0 => world.rpc(pawn).toss_up(noise(1500, 0)),
        1..8 => world.rpc(ship).load(cargo(rng)),
        8..16 => world.rpc(pawn).checked(1),
        _ => world.rpc(pawn).hint(0),
    };
    // Game code may follow whatever links have arrived.
    world.actors().for_each(|actor| _ = world.owning_controller(actor));
}

fn damage(packet: &mut Vec<u8>, earlier: &[Vec<u8>], rng: &mut Rng) {
    let (at, other) = (rng.usize(..packet.len()), &earlier[rng.usize(..earlier.len())]);
    match rng.u8(..12) {
        0 => packet.truncate(at),
        1 => *packet = noise(rng.usize(..1300), rng.u64(..)),
        2 => packet.clone_from(other),
        3 => _ = packet.splice(at.., other[rng.usize(..other.len())..].iter().copied()),
        // An old packet under a new number.
        4 => _ = packet.splice(packet.len().min(3).., other.iter().skip(3).copied()),
        5 => packet[at..].iter_mut().take(rng.usize(1..6)).for_each(|byte| *byte = rng.u8(..)),
        6 => packet[at..].iter_mut().take(8).for_each(|byte| *byte = (at % 2) as u8 * 0xff),
        _ => packet[at] ^= 1 << rng.u8(..8),
    }
}

/// Connects a client whose packets are damaged: from the first, or once it is in the game.
fn connect_victim(sim: &mut Sim, rng: &mut Rng) -> ClientId {
    let game = if rng.u8(..12) == 0 { busy_game().version("other") } else { busy_game() };
    let client = sim.connect_with(game, if rng.bool() { bad() } else { Link::perfect() });
    let (mut rng, mut earlier) = (rng.fork(), Vec::new());
    let spared = [None, Some(Direction::ToServer), Some(Direction::ToClient)][rng.usize(..3)];
    let (start, chance) = (rng.usize(..4) * 8, rng.f32() * 0.6);
    sim.intercept(client, move |direction, packet| {
        earlier.push(packet.clone());
        if Some(direction) != spared && earlier.len() > start && rng.f32() < chance {
            damage(packet, &earlier, &mut rng);
        }
    });
    client
}

/// Returns how many victims were closed for a protocol error.
fn fuzz(seed: u64) -> usize {
    let mut rng = Rng::with_seed(seed);
    let (mut sim, [witness]) = joined(busy_game(), Link::perfect(), seed);
    let mut victims = [(); 4].map(|()| connect_victim(&mut sim, &mut rng));
    let mut all = victims.to_vec();
    for _ in 0..200 {
        (0..6).for_each(|_| _ = stir_server(sim.server(), &mut rng));
        stir_client(sim.client(witness), &mut rng);
        for victim in &mut victims {
            stir_client(sim.client(*victim), &mut rng);
            if sim.disconnect_reason(*victim).is_some() || rng.u8(..50) == 0 {
                sim.disconnect(*victim);
                *victim = connect_victim(&mut sim, &mut rng);
                all.push(*victim);
            }
        }
        sim.step();
    }
    victims.into_iter().for_each(|victim| sim.disconnect(victim));
    sim.settle();
    assert_eq!(sim.disconnect_reason(witness), None);
    assert_eq!(sim.server_ref().controllers(), [sim.controller(witness)]);
    sim.assert_converged();
    let reasons = all.into_iter().map(|victim| sim.disconnect_reason(victim));
    reasons.filter(|reason| matches!(reason, Some(DisconnectReason::Protocol(_)))).count()
}

#[test]
fn damage_never_panics_hoards_memory_or_disturbs_another_client() {
    for seed in crate::seeds::seeds(20) {
        let memory = allocation_counter::measure(|| assert!(fuzz(seed) > 0));
        assert!(memory.bytes_max < 32 << 20, "seed {seed} took {} bytes", memory.bytes_max);
    }
}

#[test]
fn a_call_that_is_bent_into_the_wrong_direction_is_a_protocol_error() {
    let reasons = (0..200).filter_map(|bit| {
        let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
        let actor = owned(&mut sim, &[client], probe("a"));
        sim.intercept(client, move |direction, packet| {
            if let Some(byte) = packet.get_mut(bit / 8).filter(|_| direction == Direction::ToServer)
            {
                *byte ^= 1 << (bit % 8);
            }
        });
        sim.client(client).rpc(actor).hint(0);
        sim.run_for(Sim::FRAME * 2);
        assert!(events(sim.server()).iter().all(|e| e.contains("hint") || e.contains("owner")));
        sim.disconnect_reason(client)
    });
    let wrong_way: Vec<_> = reasons.filter(|why| why.to_string().contains("direction")).collect();
    assert!(matches!(wrong_way[..], [DisconnectReason::Protocol(_), ..]));
}

#[test]
fn a_server_call_that_reaches_a_client_is_a_protocol_error() {
    let reasons = (0..200).filter_map(|bit| {
        let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
        let actor = owned(&mut sim, &[client], probe("a"));
        sim.intercept(client, move |direction, packet| {
            if let Some(byte) = packet.get_mut(bit / 8).filter(|_| direction == Direction::ToClient)
            {
                *byte ^= 1 << (bit % 8);
            }
        });
        sim.server().rpc(actor).whisper(0);
        sim.run_for(Sim::FRAME * 2);
        assert!(events(sim.client(client)).iter().all(|event| !event.contains("hint")));
        sim.disconnect_reason(client)
    });
    let wrong_way: Vec<_> = reasons.filter(|why| why.to_string().contains("direction")).collect();
    assert!(matches!(wrong_way[..], [DisconnectReason::Protocol(_), ..]));
}
