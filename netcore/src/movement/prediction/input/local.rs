//! The inputs that game code has given to the pawns that this machine drives.

use std::collections::BTreeMap;

use netcore_runtime::wire::{NetId, PackedBytes};
use netcore_runtime::world::{PredictionView, World};

use super::{TickInput, carry_presses, pack_input};
use crate::movement::ViewTime;
use crate::movement::prediction::Driven;
use crate::movement::prediction::rules::PawnType;

#[derive(Default)]
struct LocalInput {
    held: PackedBytes,
    /// What was given since the last tick, merged.
    unused: Option<PackedBytes>,
    last_used: PackedBytes,
    /// The pawn's owner when the input was given.
    owner: Option<NetId>,
    /// What was on screen when it was given, until the end of the frame that uses it.
    view: Option<ViewTime>,
}

/// A resource of the instance, as a pawn that is carried to the next map keeps its input.
#[derive(Default)]
pub(in crate::movement::prediction) struct LocalInputs(BTreeMap<NetId, LocalInput>);

impl LocalInputs {
    pub(in crate::movement::prediction) fn set<T: Driven>(
        world: &mut World,
        kind: &PawnType,
        pawn: NetId,
        input: &T::Input,
    ) {
        if world.resource::<Self>().is_none() {
            world.insert_resource(Self::default());
        }
        world.with_resource(|world, inputs: &mut Self| {
            let Some(pawn) = PredictionView::of(world).find(pawn) else { return };
            let shorten = |bytes: PackedBytes| {
                if bytes == kind.default_input { PackedBytes::new() } else { bytes }
            };
            let local = inputs.0.entry(pawn.id()).or_default();
            local.follow(world.owner(pawn.id()));
            local.held = shorten(pack_input::<T>(world, input));
            local.unused = Some(match (&local.unused, &kind.stepping) {
                (None, _) => local.held.clone(),
                (Some(earlier), Some(stepping)) => {
                    shorten((stepping.merge)(world, earlier, &local.held))
                }
                (Some(earlier), None) => shorten(carry_presses(kind, earlier, &local.held)),
            });
            local.view = Some(ViewTime::of(world));
        });
    }

    /// Drops the inputs of pawns that are gone or have changed hands, and the views that have been used.
    pub(in crate::movement::prediction) fn forget_outdated(world: &mut World) {
        world.with_resource(|world, inputs: &mut Self| {
            inputs.0.retain(|&pawn, local| {
                if world.contains(pawn) {
                    local.follow(world.owner(pawn));
                }
                local.view.take_if(|_| local.unused.is_none());
                PredictionView::of(world).find(pawn).is_some()
            });
        });
    }

    /// Whether some pawn's next input differs from its last.
    pub(in crate::movement::prediction) fn has_news(world: &World) -> bool {
        let is_new =
            |local: &LocalInput| *local.unused.as_ref().unwrap_or(&local.held) != local.last_used;
        world.resource::<Self>().is_some_and(|inputs| inputs.0.values().any(is_new))
    }

    /// The input for a pawn's next tick.
    pub(in crate::movement::prediction) fn take(world: &mut World, pawn: NetId) -> TickInput {
        let view = ViewTime::of(world);
        let owner = world.contains(pawn).then(|| world.owner(pawn));
        let Some(local) = world.resource_mut::<Self>().and_then(|inputs| inputs.0.get_mut(&pawn))
        else {
            return TickInput { bytes: PackedBytes::new(), view };
        };
        if let Some(owner) = owner {
            local.follow(owner);
        }
        local.last_used = local.unused.take().unwrap_or_else(|| local.held.clone());
        TickInput { bytes: local.last_used.clone(), view: local.view.unwrap_or(view) }
    }
}

impl LocalInput {
    /// Lets go of the input if the pawn has changed hands.
    fn follow(&mut self, owner: Option<NetId>) {
        if self.owner != owner {
            *self = Self { owner, ..Self::default() };
        }
    }
}
