//! Chains so long that recursion would overflow the stack, and quadratic work would never end.

use std::time::Duration;

use glam::Vec3;

use super::{Rig, Thing};
use crate::interest::InterestSettings;
use crate::wire::NetId;
use crate::world::{ActorSettings, ConnectionId, Spawn};

const LENGTH: usize = 100_000;
const TAIL: usize = LENGTH - 1;
const PLAYER: ConnectionId = ConnectionId(1);
const FAR: Vec3 = Vec3::splat(1e6);

/// Far actors, each with the relevancy of the one before, which owns it.
fn chain() -> (Rig, NetId, Vec<NetId>) {
    let mut rig = Rig::new(&InterestSettings { grace: Duration::ZERO, ..Default::default() });
    let controller = rig.join(PLAYER);
    let head = rig.world.spawn(Thing { at: FAR }).id();
    let follower = Spawn::new().settings(ActorSettings::new().use_owner_relevancy());
    let mut chain = vec![head];
    for owner in 0..TAIL {
        let spawn = follower.clone().owner(chain[owner]);
        chain.push(rig.world.spawn_with(Thing { at: FAR }, spawn).id());
    }
    (rig, controller, chain)
}

/// Updates, and returns how many actors besides the controller are relevant.
fn count(rig: &mut Rig, tail: NetId) -> usize {
    rig.update();
    let relevant = rig.interest.relevant(PLAYER);
    let verdict = rig.interest.verdict(&rig.world, rig.now, PLAYER, tail.slot());
    assert_eq!(verdict.is_relevant(), relevant.contains(tail.slot()));
    relevant.iter().count() - 1
}

#[test]
fn a_chain_follows_its_head_in_relevancy_and_score() {
    let (mut rig, _, chain) = chain();
    assert_eq!(count(&mut rig, chain[TAIL]), 0);
    rig.world.get_mut(chain[0].cast::<Thing>()).unwrap().at = Vec3::ZERO;
    rig.world.configure(chain[0], |settings| settings.priority(7.0));
    assert_eq!(count(&mut rig, chain[TAIL]), LENGTH);
    for link in &chain {
        assert_eq!(
            rig.interest
                .scorer(&rig.world, PLAYER)
                .score(link.slot(), Duration::from_secs(1).as_secs_f32())
                .0,
            7.0
        );
    }
}

#[test]
fn a_view_target_brings_the_rest_of_its_chain() {
    let (mut rig, controller, chain) = chain();
    rig.world.configure(chain[0], ActorSettings::only_relevant_to_owner);
    rig.world.set_view_target(controller, chain[10]);
    assert_eq!(count(&mut rig, chain[TAIL]), LENGTH - 10);
    rig.world.clear_owner(chain[20]);
    rig.world.set_hidden(chain[20], true);
    assert_eq!(count(&mut rig, chain[TAIL]), 10);
}

#[test]
fn actors_on_a_cycle_go_by_their_own_distance() {
    let (mut rig, _, chain) = chain();
    rig.world.get_mut(chain[0].cast::<Thing>()).unwrap().at = Vec3::ZERO;
    rig.world.attach(chain[0], chain[TAIL]);
    assert_eq!(count(&mut rig, chain[TAIL]), 1);
    rig.world.detach(chain[0]);
    assert_eq!(count(&mut rig, chain[TAIL]), LENGTH);
}

#[test]
fn a_chain_destroyed_from_its_tail_keeps_its_audience() {
    let (mut rig, _, chain) = chain();
    rig.world.configure(chain[0], ActorSettings::always_relevant);
    for &link in chain.iter().rev() {
        rig.world.destroy(link);
    }
    assert_eq!(count(&mut rig, chain[TAIL]), LENGTH);
}
