//! An actor whose owner decides its fields. Each value says who wrote it, and after which of the server's
//! own writes.

use netcore::prelude::*;

/// The validator refuses a mark whose number is a multiple of this.
pub(crate) const REFUSED_EVERY: u32 = 53;

#[derive(NetValue, Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Mark {
    /// The index of the machine that wrote it. `None` for the server.
    pub(crate) writer: Option<u8>,
    /// The frame in which it did.
    pub(crate) number: u32,
    /// Only the server changes it, together with [`Kite::decree`].
    pub(crate) decree: u32,
}

#[derive(Replicate, Default)]
pub(crate) struct Kite {
    /// Only a teleport changes its height, and by whole floors.
    #[replicated(location, authority = Owner, precision = 0.001)]
    pub(crate) at: Interpolated<Vec3>,
    #[replicated(authority = Owner, validate = check_mark)]
    pub(crate) mark: Mark,
    /// Counts the server's writes to `mark`.
    #[replicated]
    pub(crate) decree: u32,
}

impl Actor for Kite {
    fn settings() -> ActorSettings {
        ActorSettings::new().always_relevant()
    }

    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Tail::default());
    }
}

impl Kite {
    fn check_mark(&self, new: &Mark) -> bool {
        !is_refused(new)
    }
}

pub(crate) fn is_refused(mark: &Mark) -> bool {
    mark.writer.is_some() && mark.number.is_multiple_of(REFUSED_EVERY)
}

#[derive(Replicate, Default)]
pub(crate) struct Tail {
    /// Now and then it is too long for an unreliable call.
    #[replicated(authority = Owner, cond = Dynamic)]
    pub(crate) ribbon: String,
}

impl Subobject for Tail {}

/// Gives each player a kite in each map, which stays when they leave.
pub(crate) fn add_kites(game: Game) -> Game {
    game.actor::<Kite>().on_join(|world, controller| {
        world.spawn_with(Kite::default(), Spawn::new().owner(controller));
    })
}

pub(crate) fn list_luggage(world: &mut World, actors: &mut Vec<NetId>) {
    if world.is_server() {
        actors.extend(world.refs::<Kite>().into_iter().map(NetRef::id).step_by(2));
    }
}

/// Has a client write to the kites that it takes itself to own. It rests now and then.
pub(crate) fn fly(world: &mut World, writer: u8, frame: u32) {
    let phase = frame + 13 * u32::from(writer);
    if world.is_server() || phase % 40 >= 25 {
        return;
    }
    for id in world.refs::<Kite>() {
        let tail = world.subobject::<Tail>(id).filter(|_| phase.is_multiple_of(11));
        let is_owned = world.is_locally_owned(id);
        if let Some(mut kite) = world.get_mut(id).filter(|_| is_owned) {
            let next = *kite.at + Vec2::from_angle(phase as f32 / 9.0).extend(0.0) * 0.1;
            match phase % 60 {
                7 => kite.at.teleport(next + Vec3::Z),
                _ => *kite.at = next,
            }
            kite.mark = Mark { writer: Some(writer), number: frame, ..kite.mark };
        }
        if let Some(mut tail) = tail.filter(|_| is_owned).and_then(|tail| world.get_mut(tail)) {
            tail.ribbon = frame.to_string().repeat(if phase.is_multiple_of(77) { 500 } else { 1 });
        }
    }
}
