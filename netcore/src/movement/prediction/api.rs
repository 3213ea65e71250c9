//! How a game gives inputs, and asks about its predictions.

use std::any::TypeId;

use netcore_runtime::wire::{NetRef, NetValue};
use netcore_runtime::world::{Actor, Ctx, NetRole, World};

use super::input::LocalInputs;
use super::report::RollbackLog;
use super::{Predict, Rollback, Rules};
use crate::game::Game;

/// An actor that takes a player's input. List it with [`Game::driven`], give it its input with
/// [`set_input`](Prediction::set_input), and read that in a [`Tick`](super::Tick).
///
/// Every [`Predict`] is one too.
///
/// Where an input is not known, the last one stands in for it. That is so on a client for other players,
/// and on the server for an input that is late. Such a guess repeats floats, vectors and signed integers.
/// It repeats any other member, such as a `bool` or an `Option`, only once that has been held for 150 ms.
/// A press that is replaced before a tick has used it carries over into that tick.
#[diagnostic::on_unimplemented(
    message = "`{Self}` takes no input",
    note = "implement `Driven`, `Predict` or `CharacterMover` for it"
)]
pub trait Driven: Actor {
    /// What the player asks for, in at most 256 bytes. The default must mean "nothing".
    ///
    /// A client can send any value that the type holds, but for NaN and infinity: limit it in `simulate`,
    /// or with `range`.
    type Input: NetValue + Clone + Default;

    /// The method of `Game` that lists the type.
    #[doc(hidden)]
    const __LISTED_BY: &'static str = "driven";

    #[doc(hidden)]
    #[track_caller]
    fn __list(game: Game) -> Game {
        game.with_pawn_type::<Self>(None)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Predict> Driven for T {
    type Input = <T as Predict>::Input;

    const __LISTED_BY: &'static str = "predict";

    fn __list(game: Game) -> Game {
        game.predict::<T>()
    }
}

/// The methods of [`World`] that drive a pawn, and tell how its prediction fares.
pub trait Prediction: crate::sealed::WorldAccess {
    /// Gives a pawn its input, which holds until the next one or until the pawn changes hands. The
    /// frame's ticks run after the actors' `tick`s.
    ///
    /// Returns `false`, and does nothing, unless this machine drives the pawn. A client drives its
    /// autonomous proxies. A server drives the rest: its own players' pawns, and those of an AI.
    ///
    /// # Panics
    /// If the game lacks [`Game::driven`] or [`Game::predict`].
    fn set_input<T: Driven>(&mut self, pawn: NetRef<T>, input: T::Input) -> bool;

    /// How often the server has corrected this client's prediction of one actor, in this map.
    fn corrections<T: Actor>(&self, pawn: NetRef<T>) -> u64;

    /// How often this client has run ticks again because the server's results differed from its own.
    /// It counts once in a frame at most. Catching up with an actor that is newly predicted does not count.
    fn rollbacks(&self) -> u64;

    /// The reasons for the last 64 [`rollbacks`](Self::rollbacks), the oldest first.
    fn recent_rollbacks(&self) -> Vec<Rollback>;
}

impl Prediction for World {
    #[track_caller]
    fn set_input<T: Driven>(&mut self, pawn: NetRef<T>, input: T::Input) -> bool {
        let rules = Rules::of(self);
        let kind = rules.as_ref().and_then(|rules| rules.pawn_index(TypeId::of::<T>()));
        // An unlisted `Predict` beside a listed one is harmless, and its input is dropped.
        assert!(
            kind.is_some() || (rules.is_some() && T::__LISTED_BY == "predict"),
            "nothing would run this input: add `.{}::<{}>()` to the `Game`",
            T::__LISTED_BY,
            T::NAME
        );
        let is_driven_here = match self.role(pawn) {
            NetRole::Authority => self.remote_role(pawn) != NetRole::AutonomousProxy,
            role => role == NetRole::AutonomousProxy,
        };
        if let Some((rules, kind)) = rules.zip(kind).filter(|_| is_driven_here) {
            LocalInputs::set::<T>(self, &rules.pawns[kind], pawn.id(), &input);
        }
        is_driven_here
    }

    fn corrections<T: Actor>(&self, pawn: NetRef<T>) -> u64 {
        self.resource::<RollbackLog>().map_or(0, |log| log.corrections(self, pawn.id()))
    }

    fn rollbacks(&self) -> u64 {
        self.resource::<RollbackLog>().map_or(0, RollbackLog::count)
    }

    fn recent_rollbacks(&self) -> Vec<Rollback> {
        self.resource::<RollbackLog>().map_or_else(Vec::new, RollbackLog::recent)
    }
}

/// So that `ctx.set_input(ctx.this(), input)` passes the borrow checker.
impl<U> Prediction for Ctx<'_, U> {
    #[track_caller]
    fn set_input<T: Driven>(&mut self, pawn: NetRef<T>, input: T::Input) -> bool {
        self.world().set_input(pawn, input)
    }

    fn corrections<T: Actor>(&self, pawn: NetRef<T>) -> u64 {
        World::corrections(self, pawn)
    }

    fn rollbacks(&self) -> u64 {
        World::rollbacks(self)
    }

    fn recent_rollbacks(&self) -> Vec<Rollback> {
        World::recent_rollbacks(self)
    }
}
