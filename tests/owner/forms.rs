//! Each way to declare an owner field, which includes the cure of each mistake in `tests/ui`.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

use crate::camp::spawn_for;

#[derive(Clone, Default, Debug, PartialEq)]
struct Flags(u16);

impl From<u16> for Flags {
    fn from(bits: u16) -> Self {
        Self(bits)
    }
}

impl From<Flags> for u16 {
    fn from(flags: Flags) -> Self {
        flags.0
    }
}

#[derive(Replicate, Default)]
struct Head {
    #[replicated]
    limit: u8,
    #[replicated(authority = Owner, validate = check_nod)]
    nod: u8,
}

impl Head {
    fn check_nod(&self, world: &World, new: &u8) -> bool {
        world.is_server() && *new <= self.limit
    }
}

#[derive(Replicate, Default)]
struct Avatar<T> {
    #[replicated(authority = Server)]
    health: u8,
    #[replicated(flatten)]
    head: Head,
    #[replicated(authority = Owner, via = u16, validate = has_even_flags)]
    flags: Flags,
    #[replicated(authority = Owner, serde)]
    name: Option<String>,
    #[replicated(authority = Owner)]
    items: Vec<T>,
    #[replicated(location, authority = Owner, validate = Self::check_body)]
    body: Interpolated<Movement>,
}

impl<T> Avatar<T> {
    fn has_even_flags(&self, new: &Flags) -> bool {
        new.0.is_multiple_of(2)
    }

    fn check_body(&self, _: &World, new: &Movement, _: Duration) -> bool {
        new.location.y >= 0.0
    }
}

impl Actor for Avatar<u8> {}

#[test]
fn each_kind_of_field_is_sent_and_validated() {
    let mut sim = Sim::dedicated(Game::new("forms").actor::<Avatar<u8>>(), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    let head = Head { limit: 5, nod: 0 };
    let avatar = spawn_for(&mut sim, client, Avatar::<u8> { head, ..Avatar::default() });
    for (number, height) in [(4, 1.0), (7, -1.0)] {
        sim.settle();
        let mut copy = sim.client(client).get_mut(avatar).unwrap();
        copy.head.nod = number;
        copy.flags = Flags(number.into());
        copy.name = Some("Al".into());
        copy.items.push(number);
        let mut body = *copy.body;
        body.location.y = height;
        body.rotation = Quat::from_rotation_y(0.3);
        copy.body.teleport(body);
    }
    sim.settle();
    sim.assert_converged();
    let Avatar { head, flags, name, items, body, .. } = sim.server_ref().get(avatar).unwrap();
    assert_eq!((head.nod, flags.0, name.as_deref(), &items[..]), (4, 4, Some("Al"), &[4, 7][..]));
    assert_eq!(body.location.y, 1.0);
}

#[derive(Replicate, Default)]
struct Runner {
    #[replicated(authority = Owner)]
    at: Interpolated<Vec2>,
}

impl Actor for Runner {}

impl Predict for Runner {
    type Input = Vec2;
    type State = Vec2;

    fn state(&mut self) -> &mut Interpolated<Vec2> {
        &mut self.at
    }

    fn step(&self, at: &mut Vec2, input: &Vec2, step: Step) {
        *at += *input * step.dt;
    }
}

#[test]
#[should_panic = "`Runner::at` is the state of a `Predict`"]
fn the_state_of_a_predict_cannot_be_the_owners() {
    Sim::dedicated(Game::new("runners").predict::<Runner>(), 1);
}
