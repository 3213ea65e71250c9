//! The storage that naia asks a game for. It is the cheapest there can be: an entity is an index,
//! and has one component.

use naia_shared::{
    ComponentFieldUpdate, ComponentKind, ComponentKinds, ComponentUpdate,
    EntityAndGlobalEntityConverter, GlobalWorldManagerType, LocalEntityAndGlobalEntityConverter,
    ReplicaDynMut, ReplicaDynMutWrapper, ReplicaDynRef, ReplicaDynRefWrapper, ReplicaMutTrait,
    ReplicaMutWrapper, ReplicaRefTrait, ReplicaRefWrapper, Replicate, ReplicatedComponent,
    SerdeErr, WorldMutType, WorldRefType,
};

use super::protocol::Body;

#[derive(Default)]
pub struct World {
    pub bodies: Vec<Option<Body>>,
    is_alive: Vec<bool>,
}

impl World {
    fn body(&mut self, entity: usize) -> &mut Body {
        self.bodies[entity].as_mut().expect("naia updates only what it has inserted")
    }
}

struct Borrowed<T>(T);

impl<R: Replicate> ReplicaRefTrait<R> for Borrowed<&R> {
    fn to_ref(&self) -> &R {
        self.0
    }
}

impl<R: Replicate> ReplicaRefTrait<R> for Borrowed<&mut R> {
    fn to_ref(&self) -> &R {
        self.0
    }
}

impl<R: Replicate> ReplicaMutTrait<R> for Borrowed<&mut R> {
    fn to_mut(&mut self) -> &mut R {
        self.0
    }
}

impl WorldRefType<usize> for &mut World {
    fn has_entity(&self, entity: &usize) -> bool {
        self.is_alive[*entity]
    }

    fn entities(&self) -> Vec<usize> {
        (0..self.is_alive.len()).filter(|&entity| self.is_alive[entity]).collect()
    }

    fn has_component<R: ReplicatedComponent>(&self, entity: &usize) -> bool {
        self.bodies[*entity].is_some()
    }

    fn has_component_of_kind(&self, entity: &usize, _: &ComponentKind) -> bool {
        self.bodies[*entity].is_some()
    }

    fn component<R: ReplicatedComponent>(
        &self,
        entity: &usize,
    ) -> Option<ReplicaRefWrapper<'_, R>> {
        let body = self.bodies[*entity].as_ref()?.to_any().downcast_ref::<R>()?;
        Some(ReplicaRefWrapper::new(Borrowed(body)))
    }

    fn component_of_kind(
        &self,
        entity: &usize,
        _: &ComponentKind,
    ) -> Option<ReplicaDynRefWrapper<'_>> {
        Some(ReplicaDynRefWrapper::new(ReplicaDynRef::new(self.bodies[*entity].as_ref()?)))
    }
}

/// For what naia needs only when clients predict or own entities.
macro_rules! never_called {
    ($(fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {$(
        fn $name(&mut self, $(_: $argument),*) $(-> $result)? {
            unreachable!("no workload has clients predict or own entities")
        }
    )*};
}

type Converter<'a> = &'a dyn EntityAndGlobalEntityConverter<usize>;
type Globals<'a> = &'a dyn GlobalWorldManagerType;

impl WorldMutType<usize> for &mut World {
    fn spawn_entity(&mut self) -> usize {
        self.bodies.push(None);
        self.is_alive.push(true);
        self.bodies.len() - 1
    }

    fn despawn_entity(&mut self, entity: &usize) {
        (self.bodies[*entity], self.is_alive[*entity]) = (None, false);
    }

    fn component_kinds(&mut self, entity: &usize) -> Vec<ComponentKind> {
        self.bodies[*entity].iter().map(Replicate::kind).collect()
    }

    fn component_mut<R: ReplicatedComponent>(
        &mut self,
        entity: &usize,
    ) -> Option<ReplicaMutWrapper<'_, R>> {
        let body = self.bodies[*entity].as_mut()?.to_any_mut().downcast_mut::<R>()?;
        Some(ReplicaMutWrapper::new(Borrowed(body)))
    }

    fn component_mut_of_kind(
        &mut self,
        entity: &usize,
        _: &ComponentKind,
    ) -> Option<ReplicaDynMutWrapper<'_>> {
        Some(ReplicaDynMutWrapper::new(ReplicaDynMut::new(self.bodies[*entity].as_mut()?)))
    }

    fn component_apply_update(
        &mut self,
        converter: &dyn LocalEntityAndGlobalEntityConverter,
        entity: &usize,
        _: &ComponentKind,
        update: ComponentUpdate,
    ) -> Result<(), SerdeErr> {
        self.body(*entity).read_apply_update(converter, update)
    }

    fn component_apply_field_update(
        &mut self,
        converter: &dyn LocalEntityAndGlobalEntityConverter,
        entity: &usize,
        _: &ComponentKind,
        update: ComponentFieldUpdate,
    ) -> Result<(), SerdeErr> {
        self.body(*entity).read_apply_field_update(converter, update)
    }

    fn insert_component<R: ReplicatedComponent>(&mut self, entity: &usize, component: R) {
        self.insert_boxed_component(entity, Box::new(component));
    }

    fn insert_boxed_component(&mut self, entity: &usize, component: Box<dyn Replicate>) {
        self.bodies[*entity] = component.to_boxed_any().downcast().ok().map(|body| *body);
    }

    fn remove_component<R: ReplicatedComponent>(&mut self, entity: &usize) -> Option<R> {
        Box::new(self.bodies[*entity].take()?).to_boxed_any().downcast().ok().map(|body| *body)
    }

    fn remove_component_of_kind(
        &mut self,
        entity: &usize,
        _: &ComponentKind,
    ) -> Option<Box<dyn Replicate>> {
        Some(Box::new(self.bodies[*entity].take()?))
    }

    never_called! {
        fn local_duplicate_entity(&usize) -> usize;
        fn local_duplicate_components(&usize, &usize);
        fn mirror_entities(&usize, &usize);
        fn mirror_components(&usize, &usize, &ComponentKind);
        fn entity_publish(&ComponentKinds, Converter, Globals, &usize);
        fn component_publish(&ComponentKinds, Converter, Globals, &usize, &ComponentKind);
        fn entity_unpublish(&usize);
        fn component_unpublish(&usize, &ComponentKind);
        fn entity_enable_delegation(&ComponentKinds, Converter, Globals, &usize);
        fn component_enable_delegation(&ComponentKinds, Converter, Globals, &usize, &ComponentKind);
        fn entity_disable_delegation(&usize);
        fn component_disable_delegation(&usize, &ComponentKind);
    }
}
