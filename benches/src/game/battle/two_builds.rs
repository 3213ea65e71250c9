//! `battle` on a server that accepts an earlier build, which every second client has.

use netcore::prelude::*;
use netcore_harness::battle::{Crossing, Entity, Library, Pose, Replica, Writes};
use netcore_harness::{Cost, Job, Workload};

use super::SimulatedBattle;
use super::actors::{game, rules};
use super::scene::pose;
use crate::game::simulated::link;

/// The earlier build has its fields in another order, and one that is gone since. Its `Movement`
/// lacks two members, so every move is converted, and no encoding serves both builds.
mod earlier {
    use netcore::__private::{
        DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, WireType,
    };
    use netcore::prelude::*;
    use netcore_harness::battle::PRECISION;

    /// A rotation as the library's `Movement` sends it. It has a range, which no attribute gives a `Quat`.
    #[derive(Default, Clone)]
    pub(super) struct Rotation(pub(super) Quat);

    const ROTATION: Format = Format::PLAIN.range((-1.0, 1.0), (-1, 1)).precision(0.0005);

    impl NetValue for Rotation {
        fn encode(&self, out: &mut Encoder, _: &Format) {
            self.0.encode(out, &ROTATION);
        }

        fn decode(input: &mut Decoder<'_>, _: &Format) -> Result<Self, DecodeError> {
            Quat::decode(input, &ROTATION).map(Self)
        }

        fn describe(describer: &mut Describer<'_>, _: &Format) -> WireType {
            Quat::describe(describer, &ROTATION)
        }

        fn __groups<C: GroupCoder>(coder: &mut C, _: &Format) {
            Quat::__groups(coder, &ROTATION);
        }
    }

    #[derive(NetValue, Default, Clone)]
    pub(super) struct Movement {
        #[net(precision = PRECISION)]
        pub(super) location: Vec3,
        pub(super) rotation: Rotation,
        #[net(precision = PRECISION)]
        velocity: Vec3,
    }

    impl Interpolate for Movement {
        fn interpolate(&self, to: &Self, t: f32) -> Self {
            Self {
                location: self.location.interpolate(&to.location, t),
                rotation: Rotation(self.rotation.0.interpolate(&to.rotation.0, t)),
                velocity: self.velocity.interpolate(&to.velocity, t),
            }
        }
    }

    #[derive(Replicate, Default)]
    pub(super) struct Combatant {
        #[replicated(cond = OwnerOnly)]
        pub(super) orders: u16,
        #[replicated]
        morale: u8,
        #[replicated]
        pub(super) number: u32,
        #[replicated]
        pub(super) movement: Interpolated<Movement>,
    }

    impl Actor for Combatant {}
}

fn earlier_game() -> Game {
    rules().version("earlier").actor::<earlier::Combatant>()
}

fn has_earlier_build(client: usize) -> bool {
    // Neighbouring clients have similar links, so both builds get all kinds.
    client % 2 == 1
}

fn earlier_pose(movement: &earlier::Movement) -> Pose {
    pose(&Movement { rotation: movement.rotation.0, ..Movement::at(movement.location) })
}

pub(crate) struct TwoBuildBattle(SimulatedBattle);

impl Library for TwoBuildBattle {
    fn start(_: &Job) -> Self {
        Self(SimulatedBattle::of(game().accepts(earlier_game().export_schema())))
    }

    fn connect(&mut self) {
        let SimulatedBattle { sim, clients, .. } = &mut self.0;
        if has_earlier_build(clients.len()) {
            clients.push(sim.connect_with(earlier_game(), link(Workload::Battle, clients.len())));
        } else {
            self.0.connect();
        }
    }

    fn are_all_connected(&mut self) -> bool {
        self.0.are_all_connected()
    }

    fn spawn(&mut self, entities: &[Entity], crossings: &[Crossing]) {
        self.0.spawn(entities, crossings);
    }

    fn tick(&mut self, writes: &Writes, cost: &mut Cost) {
        self.0.tick(writes, cost);
    }

    fn view(&mut self, client: usize) -> Vec<Replica> {
        if !has_earlier_build(client) {
            return self.0.view(client);
        }
        let replica = |combatant: &earlier::Combatant| Replica {
            number: combatant.number,
            newest: earlier_pose(&combatant.movement),
            shown: earlier_pose(combatant.movement.shown()),
            orders: combatant.orders,
        };
        let world = self.0.sim.client_ref(self.0.clients[client]);
        world.iter::<earlier::Combatant>().map(|(_, combatant)| replica(combatant)).collect()
    }

    fn bytes_sent(&self) -> u64 {
        self.0.bytes_sent()
    }
}
