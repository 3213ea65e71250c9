//! The actors that take part in one machine's ticks.

use netcore_runtime::schema::FieldMask;
use netcore_runtime::wire::SpawnKey;
use netcore_runtime::world::{NetRole, ObjectHandle, PredictionView, World};
use smallvec::SmallVec;

use super::client::{History, PredictedCopy};
use super::input::{HeldInput, InputLog, TickInput};
use super::rules::Rules;
use super::server::{Original, RemoteDriver};
use super::stamp::PredictionStamp;
use super::time::TickNumber;

/// An actor's place in a tick. It is the same on every machine, also before a predicted spawn has the
/// server's id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Order {
    pub(super) is_tick_spawn: bool,
    pub(super) key: SpawnKey,
}

impl Order {
    pub(super) fn of(view: PredictionView<'_>, actor: ObjectHandle) -> Self {
        let key = view.spawn_key(actor);
        Self {
            is_tick_spawn: key.is_some(),
            key: key.unwrap_or_else(|| SpawnKey::of_id(actor.id())),
        }
    }

    pub(super) fn spawn_key(self) -> Option<SpawnKey> {
        self.is_tick_spawn.then_some(self.key)
    }
}

/// An actor or one of its subobjects.
pub(super) struct MemberObject {
    pub(super) handle: ObjectHandle,
    /// One of its predicted fields is interpolated.
    pub(super) is_drawn: bool,
    /// The server's newest state of its predicted fields. It is empty until there is one.
    pub(super) server_state: Vec<u64>,
    /// On a client, the fields that the server keeps current.
    pub(super) sent: FieldMask,
    /// On a client that predicts it.
    pub(super) history: History,
}

/// Where a pawn's inputs come from.
pub(super) enum Driver {
    /// This machine has the original, and its game code gives them.
    Local,
    /// A server's remote player.
    Remote(Box<RemoteDriver>),
    /// This client's game code gives them, and the server is sent them.
    Autonomous(InputLog),
    /// The server says what another machine's player holds.
    Relayed,
}

/// An actor that takes inputs.
pub(super) struct Pawn {
    /// Its place in [`Rules::pawns`].
    pub(super) kind: usize,
    pub(super) driver: Driver,
    /// That of the tick that is running, or ran last.
    pub(super) input: TickInput,
    pub(super) held: HeldInput,
}

/// What an actor is to this machine.
pub(super) enum Side {
    Original(Original),
    /// A copy that is not predicted at present.
    Watched,
    Predicted(PredictedCopy),
}

pub(super) struct Member {
    pub(super) actor: ObjectHandle,
    pub(super) order: Order,
    /// Those whose type takes part in ticks, the actor first.
    pub(super) objects: SmallVec<[MemberObject; 1]>,
    pub(super) stamp: Option<ObjectHandle>,
    pub(super) pawn: Option<Box<Pawn>>,
    pub(super) side: Side,
    /// On a client, the tick in its stamp when the server was found to send it no updates.
    pub(super) frozen_at: Option<TickNumber>,
    /// It is simulated in the tick that is running, or in the next.
    pub(super) is_active: bool,
}

impl Member {
    pub(super) fn new(
        view: PredictionView<'_>,
        rules: &Rules,
        actor: ObjectHandle,
        newest: TickNumber,
    ) -> Self {
        let is_original = view.role(actor) == NetRole::Authority;
        let pawn = rules.pawn_index(view.type_id(actor)).map(|kind| Pawn {
            kind,
            driver: if is_original { Driver::Local } else { Driver::Relayed },
            input: TickInput::default(),
            held: HeldInput::default(),
        });
        let mut member = Self {
            actor,
            order: Order::of(view, actor),
            objects: SmallVec::new(),
            stamp: None,
            pawn: pawn.map(Box::new),
            side: if is_original { Side::Original(Original::new(newest)) } else { Side::Watched },
            frozen_at: None,
            is_active: is_original,
        };
        member.find_objects(view);
        member
    }

    /// Lists the objects anew, and keeps what is known of those that it had.
    pub(super) fn find_objects(&mut self, view: PredictionView<'_>) {
        let mut known = std::mem::take(&mut self.objects);
        for handle in view.subtree(self.actor).filter(|&object| view.takes_part(object)) {
            if view.get::<PredictionStamp>(handle).is_some() {
                self.stamp = Some(handle);
                continue;
            }
            let at = known.iter().position(|object| object.handle.index() == handle.index());
            self.objects.push(at.map(|at| known.remove(at)).unwrap_or(MemberObject {
                handle,
                is_drawn: view.predicts_timed(handle),
                server_state: Vec::new(),
                sent: FieldMask::NONE,
                history: History::default(),
            }));
        }
    }

    /// Drops the objects that have ended, and takes up new ids. Returns whether the actor is still there.
    fn refresh(&mut self, view: PredictionView<'_>) -> bool {
        let refresh =
            |handle: &mut ObjectHandle| view.refresh(*handle).map(|it| *handle = it).is_some();
        self.objects.retain(|object| refresh(&mut object.handle));
        self.stamp.take_if(|stamp| !refresh(stamp));
        refresh(&mut self.actor)
    }

    pub(super) fn stamp<'w>(&self, world: &'w World) -> Option<&'w PredictionStamp> {
        PredictionView::of(world).get(self.stamp?)
    }

    pub(super) fn is_drawn(&self) -> bool {
        self.objects.iter().any(|object| object.is_drawn)
    }

    pub(super) fn predicted(&self) -> Option<&PredictedCopy> {
        if let Side::Predicted(copy) = &self.side { Some(copy) } else { None }
    }

    pub(super) fn predicted_mut(&mut self) -> Option<&mut PredictedCopy> {
        if let Side::Predicted(copy) = &mut self.side { Some(copy) } else { None }
    }
}

#[derive(Default)]
pub(super) struct Members {
    /// By their order, once `sort` has run.
    list: Vec<Member>,
    /// The place in `list`, by the [`ObjectHandle::index`] of the actor.
    places: Vec<Option<u32>>,
    is_unsorted: bool,
    changes: u64,
}

impl Members {
    /// A count that grows whenever the objects that are simulated change.
    pub(super) fn changes(&self) -> u64 {
        self.changes
    }

    pub(super) fn note_change(&mut self) {
        self.changes += 1;
    }

    pub(super) fn iter(&self) -> std::slice::Iter<'_, Member> {
        self.list.iter()
    }

    /// Whoever changes `is_active` through it must call `note_change`.
    pub(super) fn iter_mut(&mut self) -> std::slice::IterMut<'_, Member> {
        self.list.iter_mut()
    }

    #[inline]
    fn place_of(&self, view: PredictionView<'_>, actor: ObjectHandle) -> Option<usize> {
        let place = (*self.places.get(actor.index())?)? as usize;
        // The actor that had this index may have ended since the last `refresh`.
        let known = self.list[place].actor;
        (known.id() == actor.id() || view.refresh(known).is_some()).then_some(place)
    }

    #[inline]
    pub(super) fn get(&self, view: PredictionView<'_>, actor: ObjectHandle) -> Option<&Member> {
        Some(&self.list[self.place_of(view, actor)?])
    }

    pub(super) fn get_mut(
        &mut self,
        view: PredictionView<'_>,
        actor: ObjectHandle,
    ) -> Option<&mut Member> {
        let place = self.place_of(view, actor)?;
        Some(&mut self.list[place])
    }

    pub(super) fn push(&mut self, member: Member) {
        self.is_unsorted |= self.list.last().is_some_and(|last| last.order > member.order);
        self.places.resize(self.places.len().max(member.actor.index() + 1), None);
        self.places[member.actor.index()] = Some(self.list.len() as u32);
        self.list.push(member);
        self.note_change();
    }

    /// Drops the members whose actor has ended, after showing each to `on_ended`. No handle may be used
    /// between a change to the world's objects and this.
    pub(super) fn refresh(&mut self, view: PredictionView<'_>, mut on_ended: impl FnMut(&Member)) {
        let before = self.list.len();
        self.list.retain_mut(|member| {
            let is_there = member.refresh(view);
            if !is_there {
                self.places[member.actor.index()] = None;
                on_ended(member);
            }
            is_there
        });
        if self.list.len() < before {
            self.renumber();
        }
    }

    /// Call it after changing a member's order.
    pub(super) fn note_reordering(&mut self) {
        self.is_unsorted = true;
    }

    pub(super) fn sort(&mut self) {
        if std::mem::take(&mut self.is_unsorted) {
            self.list.sort_by_key(|member| member.order);
            self.renumber();
        }
    }

    fn renumber(&mut self) {
        for (place, member) in (0..).zip(&self.list) {
            self.places[member.actor.index()] = Some(place);
        }
        self.note_change();
    }
}
