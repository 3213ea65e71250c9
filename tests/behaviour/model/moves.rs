//! The random things that game code and players do between two frames.

use fastrand::Rng;
use netcore::prelude::*;

use super::Scope;
use super::calls::{Call, Expected};
use super::cast::{self, Chest, Hero, Part, Rpc, STREAMED};
use super::chance::{self, one_of, pick};
use super::run::Run;
use super::scene::{Facts, Settings};

const MAX_ACTORS: usize = 12;
const MAX_CLIENTS: usize = 5;

impl Run {
    /// A few things that happen to one actor. `birth` is unique to the move.
    pub(super) fn make_move(&mut self, rng: &mut Rng, birth: u64) {
        self.scene.refresh(self.sim.server_ref());
        let actor = match (rng.u8(..20), self.any_actor(rng, u64::MAX)) {
            (0, _) => return self.disturb_a_client(rng),
            (1 | 2, _) => return self.call_from_a_client(rng),
            (3 | 4, _) if self.scene.actors.len() < MAX_ACTORS => self.spawn(rng, birth),
            (_, Some(actor)) => actor,
            (_, None) => return,
        };
        for turn in 0..one_of(rng, [1, 1, 1, 2, 3, 5]) {
            let rng = &mut rng.fork();
            self.scene.refresh(self.sim.server_ref());
            let family =
                self.scene.objects.iter().filter(|(_, it)| it.actor == actor && !it.is_dying);
            let Some(object) = pick(rng, family.map(|(&id, it)| (it.birth, id))) else { return };
            let object = one_of(rng, [actor, object, object]);
            match rng.u8(..if self.scope == Scope::Core { 21 } else { 40 }) {
                0..12 => {
                    let fields = &self.scene.objects[&object].fields;
                    let names = [fields[rng.usize(..fields.len())].name, fields[0].name];
                    self.write(object, names[usize::from(rng.u8(..3) == 0)], rng);
                }
                12..17 => self.call_from_the_server(object, rng),
                17..20 => self.hand_over(actor, rng),
                20 => self.destroy(actor),
                21..23 => self.add_part(object, rng, birth + 4 + turn),
                23 | 24 if object != actor && !self.scene.objects[&object].is_static => {
                    self.destroy(object)
                }
                23..30 => self.switch(object, rng),
                30..34 => self.configure(actor, rng),
                _ => self.give_order(actor, rng),
            }
        }
    }

    /// Links lead only to older actors, so that they form no cycle.
    fn any_actor(&self, rng: &mut Rng, born_before: u64) -> Option<NetId> {
        let living = self.scene.objects.iter().filter(|(id, it)| it.actor == **id && !it.is_dying);
        pick(rng, living.map(|(&id, it)| (it.birth, id)).filter(|&(birth, _)| birth < born_before))
    }

    fn any_controller(&self, rng: &mut Rng) -> Option<NetId> {
        let world = self.sim.server_ref();
        let number = |id| world.owning_connection(id).map_or(0, ConnectionId::get);
        pick(rng, world.controllers().into_iter().map(|id| (number(id), id.id())))
    }

    fn spawn(&mut self, rng: &mut Rng, birth: u64) -> NetId {
        let is_core = self.scope == Scope::Core;
        let settings = if is_core { Settings::default() } else { chance::settings(rng, false) };
        let is_streamed = !is_core && rng.u8(..8) == 0;
        let spawn = Spawn::new().settings(settings.build());
        let spawn = if is_streamed { spawn.level(STREAMED) } else { spawn };
        let (world, born, ammo) = (self.sim.server(), rng.u32(..), rng.u32(..));
        let actor = if is_core || rng.u8(..3) > 0 {
            world.spawn_with(Hero { born, ammo, seed: born, ..Hero::default() }, spawn).id()
        } else {
            world.spawn_with(Chest { born, ammo, ..Chest::default() }, spawn).id()
        };
        self.scene.add_actor(
            world,
            actor,
            birth,
            Facts { settings, is_streamed, ..Facts::default() },
        );
        self.tell(format!("spawn {actor} (streamed: {is_streamed}) with {settings:?}"));
        actor
    }

    fn add_part(&mut self, parent: NetId, rng: &mut Rng, birth: u64) {
        let (world, born) = (self.sim.server(), rng.u32(..));
        let part = Part { born, score: born, plan: born, ..Part::default() };
        let part = world.add_subobject(parent, part).id();
        self.scene.add_object(world, part, birth);
        self.tell(format!("add {part} to {parent}"));
    }

    fn destroy(&mut self, object: NetId) {
        self.sim.server().destroy(object);
        self.tell(format!("destroy {object}"));
    }

    pub(super) fn write(&mut self, object: NetId, name: &str, rng: &mut Rng) {
        let target = self.any_actor(rng, u64::MAX);
        cast::write(self.sim.server(), object, name, |place| chance::edit(rng, place, target));
        let fields = cast::read(self.sim.server_ref(), object).unwrap();
        if let Some(field) = fields.iter().find(|field| field.name == name) {
            self.tell(format!("`{name}` of {object} = {:.60}", format!("{:?}", field.value)));
        }
        self.scene.object(object).fields = fields;
    }

    fn hand_over(&mut self, actor: NetId, rng: &mut Rng) {
        let older = self.any_actor(rng, self.scene.objects[&actor].birth);
        let (controller, world) = (self.any_controller(rng), self.sim.server());
        let what = match (rng.u8(..8), controller, older) {
            (0 | 1, Some(owner), _) | (2 | 3, _, Some(owner)) => {
                world.set_owner(actor, owner);
                format!("goes to {owner}")
            }
            (4 | 5, Some(controller), _) => {
                world.possess(controller, actor);
                format!("is possessed by {controller}")
            }
            (6, ..) => {
                let facts = self.scene.facts(actor);
                facts.is_autonomous ^= true;
                world.set_autonomous(actor, facts.is_autonomous);
                format!("is autonomous: {}", facts.is_autonomous)
            }
            _ => {
                world.clear_owner(actor);
                "loses its owner".into()
            }
        };
        self.tell(format!("{actor} {what}"));
    }

    fn switch(&mut self, id: NetId, rng: &mut Rng) {
        let (cond, group, controller) =
            (chance::cond(rng), chance::group(rng), self.any_controller(rng));
        let (world, object) = (self.sim.server(), self.scene.objects.get_mut(&id).unwrap());
        let (custom, dynamic) = match world.type_of(id).unwrap().name() {
            "Hero" => (Hero::GLOW_FIELD, Hero::HAND_FIELD),
            "Chest" => (Chest::GLOW_FIELD, Chest::HAND_FIELD),
            _ => (Part::GLOW_FIELD, Part::HAND_FIELD),
        };
        let mut regroup = |id, groups: &mut std::collections::BTreeSet<Group>| {
            if groups.remove(&group) {
                world.leave_group(id, group);
            } else {
                groups.insert(group);
                world.join_group(id, group);
            }
            format!("{id} is in {groups:?}")
        };
        let what = match (rng.u8(..7), controller) {
            (0, _) => regroup(id, &mut object.groups),
            (1, Some(player)) => {
                regroup(player, &mut self.scene.players.get_mut(&player).unwrap().groups)
            }
            (2, _) => {
                object.is_custom_on ^= true;
                world.set_field_active(id, custom, object.is_custom_on);
                format!("`glow` of {id} is on: {}", object.is_custom_on)
            }
            (3..6, _) if object.parent.is_some() => {
                object.cond = cond;
                world.set_subobject_condition(id, cond);
                format!("{id} is under {cond:?}")
            }
            _ => {
                object.dynamic_cond = cond;
                world.set_field_condition(id, dynamic, cond);
                format!("`hand` of {id} is under {cond:?}")
            }
        };
        self.tell(what);
    }

    fn configure(&mut self, actor: NetId, rng: &mut Rng) {
        let settings = &mut self.scene.facts(actor).settings;
        chance::alter(rng, settings);
        let settings = *settings;
        self.sim.server().configure(actor, |_| settings.build());
        self.tell(format!("{actor} has {settings:?}"));
    }

    fn give_order(&mut self, actor: NetId, rng: &mut Rng) {
        let older = self.any_actor(rng, self.scene.objects[&actor].birth);
        let (controller, now) = (self.any_controller(rng), self.next_send());
        let (world, facts) = (self.sim.server(), self.scene.actors.get_mut(&actor).unwrap());
        let what = match (rng.u8(..20), older, controller) {
            (0, ..) => {
                world.tear_off(actor);
                self.scene.tear_offs.entry(actor).or_insert(now);
                "is torn off".into()
            }
            (1 | 2, ..) => {
                world.force_relevant(actor);
                facts.forced_at = Some(now);
                "is forced to be relevant".into()
            }
            (3..7, ..) => {
                if rng.bool() {
                    world.flush_dormancy(actor)
                } else {
                    world.force_update(actor)
                }
                facts.flushed_at = Some(now);
                "is flushed".into()
            }
            (7 | 8, Some(parent), _) => {
                world.attach(actor, parent);
                format!("is attached to {parent}")
            }
            (9, ..) => {
                world.detach(actor);
                "is detached".into()
            }
            (10, Some(instigator), _) => {
                world.set_instigator(actor, instigator);
                format!("is instigated by {instigator}")
            }
            (11..14, _, Some(player)) => {
                world.set_view_target(player, actor);
                self.scene.players.get_mut(&player).unwrap().view_target = Some(actor);
                format!("is viewed by {player}")
            }
            (14, _, Some(player)) => {
                world.clear_view_target(player);
                self.scene.players.get_mut(&player).unwrap().view_target = None;
                format!("is not viewed by {player}, nor is any other")
            }
            _ => {
                world.set_hidden(actor, !facts.links.is_hidden);
                format!("is hidden: {}", !facts.links.is_hidden)
            }
        };
        self.tell(format!("{actor} {what}"));
    }

    fn new_call(&mut self, rpc: Rpc, target: NetId, actor: NetId) -> Call {
        self.call_count += 1;
        Call { number: self.call_count - 1, rpc, target, actor, group: None, holder: None }
    }

    fn call_from_the_server(&mut self, target: NetId, rng: &mut Rng) {
        use Rpc::{Client, ClientReliable, Multicast, MulticastReliable};
        let rpc = one_of(
            rng,
            [
                Client,
                ClientReliable,
                ClientReliable,
                Multicast,
                MulticastReliable,
                MulticastReliable,
            ],
        );
        let mut call = self.new_call(rpc, target, self.scene.objects[&target].actor);
        call.holder = self.scene.actors[&call.actor].holder;
        call.group = (rng.u8(..6) == 0).then(|| chance::group(rng));
        let arguments = (call.number, chance::text(rng));
        let dispatch = cast::call(self.sim.server(), (target, call.group), rpc, arguments);
        let facts = &self.scene.actors[&call.actor];
        let is_torn_off =
            self.scene.tear_offs.get(&call.actor).is_some_and(|&at| at < self.next_send());
        let is_sent = call.holder.is_some() || matches!(rpc, Multicast | MulticastReliable);
        if is_sent && !facts.settings.is_local && !is_torn_off {
            self.calls.push(call);
        }
        self.tell(format!("{call:?} is {dispatch}"));
    }

    fn any_client(&self, rng: &mut Rng) -> Option<usize> {
        let present = self.witnesses.iter().enumerate().filter(|(_, it)| !it.has_left);
        pick(rng, present.map(|(index, _)| (index as u64, index)))
    }

    fn call_from_a_client(&mut self, rng: &mut Rng) {
        let Some(index) = self.any_client(rng) else { return };
        let client = self.witnesses[index].client;
        let world = self.sim.client_ref(client);
        let is_callable = |id: NetId| world.is_locally_owned(id) && !world.has_authority(id);
        let owned = self.scene.objects.iter().filter(|(id, _)| is_callable(**id));
        let Some((target, actor)) = pick(rng, owned.map(|(&id, it)| (it.birth, (id, it.actor))))
        else {
            return;
        };
        let rpc = one_of(rng, [Rpc::Server, Rpc::ServerReliable]);
        for _ in 0..rng.u8(1..4) {
            let call = self.new_call(rpc, target, actor);
            cast::call(
                self.sim.client(client),
                (target, None),
                rpc,
                (call.number, chance::text(rng)),
            );
            self.witnesses[index].to_server.expect(Expected { call, is_excused: false, view: 0 });
            self.tell(format!("{client:?} makes {call:?}"));
        }
    }

    fn disturb_a_client(&mut self, rng: &mut Rng) {
        let Some(index) = self.any_client(rng) else { return };
        let (client, link) = (self.witnesses[index].client, chance::link(rng));
        let is_everything = self.scope == Scope::Everything;
        let what = match rng.u8(..16) {
            0 | 1 if self.witnesses.len() < MAX_CLIENTS => {
                return self.connect(link, is_everything && rng.u8(..3) == 0);
            }
            2 if index > 0 => {
                self.sim.disconnect(client);
                self.witnesses[index].has_left = true;
                "leaves".into()
            }
            3..6 => {
                self.witnesses[index].stall_left = rng.u32(1..90);
                format!("stalls for {} frames", self.witnesses[index].stall_left)
            }
            6..12 if is_everything => {
                self.sim.client(client).load_level(STREAMED);
                "loads the streamed level".into()
            }
            _ => {
                self.sim.set_link(client, link);
                format!("is now on {link:?}")
            }
        };
        self.tell(format!("{client:?} {what}"));
    }
}
