//! What the rest of netcore may do to a [`World`], and games may not.
//!
//! These are the methods of traits that `netcore` does not export, so a game can neither see nor call
//! them.

use crate::schema::FieldKey;
use crate::url::Url;
use crate::wire::{NetId, NetRef};
use crate::world::callbacks::{HookPoint, WorldHook};
use crate::world::instance::{
    Departure, Destination, Listening, NetMode, PacketCounts, ReconnectToken, TravelError,
};
use crate::world::players::{ConnectionId, DisconnectReason, LoginInfo};
use crate::world::store::{OwningPlayer, UpdateVisitor, Written};
use crate::world::types::{Actor, Ctx, Replicate, Spawn};
use crate::world::{ObjectHandle, World};

/// For the framework, the movement systems, and the driver that swaps endpoints on travel.
pub trait WorldInternals {
    /// Turns the change feed on, and empties it.
    fn restart_feed(&mut self);

    /// The actors whose owner, role or attachment may have changed since the last call.
    /// They are listed only after `restart_feed`.
    fn drain_relinked(&mut self) -> Vec<NetId>;

    /// On a client, the copies that the server has updated since the last call. After `restart_feed`, the
    /// feed leaves these out.
    fn drain_updated(&mut self) -> Vec<ObjectHandle>;

    /// As [`World::written_objects`].
    fn written_handles(&self) -> Vec<ObjectHandle>;

    /// As [`World::get`], without looking up the id.
    fn get_by_handle<T: Replicate>(&self, object: ObjectHandle) -> Option<&T>;

    /// The order that it is to carry out now.
    fn take_departure(&mut self) -> Option<Departure>;

    /// Says where a server listens now, which makes a standalone game a listen server, or the
    /// other way round.
    fn set_listening(&mut self, listening: Option<Listening>);

    /// Orders a server's seamless travel.
    fn travel_seamlessly(&mut self, to: Destination);

    /// Where a client goes that has lost its server. `None` in a game without maps,
    /// and in a build that cannot host.
    fn fallback_map(&self) -> Option<Destination>;

    /// The server that a client is to go back to, now that it cannot join the one that it was sent to.
    fn take_way_back(&mut self) -> Option<Url>;

    /// Tells game code that a travel has failed.
    fn fail_travel(&mut self, error: TravelError);

    /// A token that nobody can guess.
    fn new_token(&mut self) -> ReconnectToken;

    /// During the login of a connection's first player, chooses the token that its client gets.
    fn give_token(&mut self, connection: ConnectionId, token: ReconnectToken);

    /// Spawns the controller of a player who is logging in.
    fn spawn_controller<T: Actor>(&mut self, controller: T, login: LoginInfo) -> NetRef<T>;

    /// As [`World::kick`], for any reason.
    fn disconnect(&mut self, connection: ConnectionId, reason: DisconnectReason);

    /// Has a remote player logged out. Unless that is a guest, the connection closes.
    fn disconnect_player(&mut self, controller: NetId, reason: DisconnectReason);

    /// Each player's controller, and whether the player is at this machine.
    fn player_controllers(&self) -> impl Iterator<Item = (NetId, bool)>;

    /// The controller at the top of an object's chain of owners, if it is a player's.
    fn player_controller_of(&self, object: NetId) -> Option<NetId>;

    /// Whether the player of a controller is at this machine. `None` for any other object.
    fn is_local_player(&self, controller: NetId) -> Option<bool>;

    /// The controller of the first player at this machine.
    fn first_local_player(&self) -> Option<NetId>;

    /// An actor of type `T` that `owner` owns directly. The owner need not be on this machine.
    fn first_owned<T: Replicate>(&self, owner: NetId) -> Option<NetRef<T>>;

    /// On a client, the low bits of the server's time in milliseconds when it sent the newest update.
    fn newest_send_millis(&self) -> Option<u16>;

    /// On a client, how many packets it has sent to its server, and how many of those were lost.
    fn uplink_counts(&self) -> PacketCounts;

    /// Makes an actor that each map has from its start count as one of a level: a snapshot puts its
    /// state into it, and makes no second one.
    fn count_as_placed(&mut self, actor: NetId);

    /// Adds a hook, unless this very one is there.
    fn add_hook(&mut self, point: HookPoint, hook: &WorldHook);

    /// Visits a field, an `F`, in the objects that were spawned, written or configured since the last
    /// send, some of them twice. Each counts as written. `prefetch` is shown each a little earlier.
    fn visit_written<F: 'static>(
        &mut self,
        field: FieldKey,
        prefetch: impl Fn(&mut F),
        visit: impl FnMut(&mut F, Written),
    );

    /// Visits a field, an `F`, in the objects that were updated since the last call for it, and in
    /// those that `visitor` kept listed then. At the first call, and whenever `era` is another than at
    /// the last, it visits all. Each counts as written.
    fn visit_updated<F: 'static>(
        &mut self,
        field: FieldKey,
        era: Option<u64>,
        visitor: &mut impl UpdateVisitor<F>,
    );
}

impl WorldInternals for World {
    fn restart_feed(&mut self) {
        self.instance.restart_feed();
    }

    fn drain_relinked(&mut self) -> Vec<NetId> {
        let mut relinked = self.instance.drain_relinked();
        // A server lists them as it sends. These are still to be sent.
        relinked.extend(self.store.touched_ids());
        relinked
    }

    fn drain_updated(&mut self) -> Vec<ObjectHandle> {
        self.instance.drain_updated()
    }

    fn written_handles(&self) -> Vec<ObjectHandle> {
        self.store.written_objects(ObjectHandle::new)
    }

    #[inline]
    fn get_by_handle<T: Replicate>(&self, object: ObjectHandle) -> Option<&T> {
        self.store.get_at(object.place.slot, object.id())
    }

    fn take_departure(&mut self) -> Option<Departure> {
        self.instance.take_departure()
    }

    fn set_listening(&mut self, listening: Option<Listening>) {
        self.instance.set_listening(listening);
    }

    fn travel_seamlessly(&mut self, to: Destination) {
        self.instance.travel_seamlessly(to);
    }

    fn fallback_map(&self) -> Option<Destination> {
        self.instance.fallback_map()
    }

    fn take_way_back(&mut self) -> Option<Url> {
        self.instance.way_back_mut().take()
    }

    fn fail_travel(&mut self, error: TravelError) {
        self.instance.fail_travel(error);
    }

    fn new_token(&mut self) -> ReconnectToken {
        self.instance.new_token()
    }

    fn give_token(&mut self, connection: ConnectionId, token: ReconnectToken) {
        self.instance.give_token(connection, token);
    }

    #[track_caller]
    fn spawn_controller<T: Actor>(&mut self, controller: T, login: LoginInfo) -> NetRef<T> {
        let slot = self.store.prepare_actor(controller, &Spawn::new());
        self.players.add(&mut self.store, slot, login.connection);
        let owning_player = login.connection.map_or(OwningPlayer::Local, OwningPlayer::Remote);
        self.store.set_owning_player(slot, owning_player);
        self.players.add_login(self.store[slot].id, login);
        self.begin(slot).cast()
    }

    fn disconnect(&mut self, connection: ConnectionId, reason: DisconnectReason) {
        self.players.kick(connection, reason);
    }

    fn disconnect_player(&mut self, controller: NetId, reason: DisconnectReason) {
        self.players.kick_player(controller, reason);
    }

    fn player_controllers(&self) -> impl Iterator<Item = (NetId, bool)> {
        self.players
            .present(&self.store)
            .map(|player| (player.controller, player.connection.is_none()))
    }

    fn player_controller_of(&self, object: NetId) -> Option<NetId> {
        self.players.controller_of(&self.store, object)
    }

    fn is_local_player(&self, controller: NetId) -> Option<bool> {
        let player = self.players.get(controller).filter(|_| self.contains(controller))?;
        Some(player.connection.is_none())
    }

    fn first_local_player(&self) -> Option<NetId> {
        // Such a server has none, and looking would go through all its players.
        if self.net_mode() == NetMode::DedicatedServer {
            return None;
        }
        self.players.first_local(&self.store)
    }

    fn first_owned<T: Replicate>(&self, owner: NetId) -> Option<NetRef<T>> {
        self.store.first_owned(owner)
    }

    fn newest_send_millis(&self) -> Option<u16> {
        self.instance.newest_send.map(|time| time.0)
    }

    fn uplink_counts(&self) -> PacketCounts {
        self.instance.uplink
    }

    fn count_as_placed(&mut self, actor: NetId) {
        if let Some(actor) = self.store.find(actor) {
            self.store.note_placed(actor);
        }
    }

    fn add_hook(&mut self, point: HookPoint, hook: &WorldHook) {
        self.hooks.add(point, hook);
    }

    fn visit_written<F: 'static>(
        &mut self,
        field: FieldKey,
        prefetch: impl Fn(&mut F),
        visit: impl FnMut(&mut F, Written),
    ) {
        self.store.visit_written(field, prefetch, visit);
    }

    fn visit_updated<F: 'static>(
        &mut self,
        field: FieldKey,
        era: Option<u64>,
        visitor: &mut impl UpdateVisitor<F>,
    ) {
        self.store.visit_updated(field, era, visitor);
    }
}

/// The same for a [`Ctx`].
pub trait CtxInternals {
    /// In the body of a `server` RPC, the controller of the player who called it.
    fn calling_controller(&self) -> Option<NetId>;
}

impl<T> CtxInternals for Ctx<'_, T> {
    fn calling_controller(&self) -> Option<NetId> {
        self.caller_id()
    }
}
