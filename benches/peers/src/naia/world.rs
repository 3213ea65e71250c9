//! The storage that naia asks a game for. It is the cheapest there can be: an entity is an index,
//! and has one component.

use naia_shared::{
    ComponentFieldUpdate, ComponentKind, ComponentKinds, ComponentUpdate,
    EntityAndGlobalEntityConverter, GlobalWorldManagerType, LocalEntityAndGlobalEntityConverter,
    ReplicaDynMut, ReplicaDynMutWrapper, ReplicaDynRef, ReplicaDynRefWrapper, ReplicaMutTrait,
    ReplicaMutWrapper, ReplicaRefTrait, ReplicaRefWrapper, Replicate, ReplicatedComponent,
    SerdeErr, WorldMutType, WorldRefType,
};

/// The one component of an entity, or a choice of several kinds.
pub trait Stored: Sized + 'static {
    fn component(&self) -> &dyn Replicate;
    fn component_mut(&mut self) -> &mut dyn Replicate;
    fn from_boxed(component: Box<dyn Replicate>) -> Option<Self>;
    fn into_boxed(self) -> Box<dyn Replicate>;
}

pub struct World<S> {
    pub parts: Vec<Option<S>>,
    is_alive: Vec<bool>,
}

impl<S: Stored> World<S> {
    pub fn new() -> Self {
        Self { parts: Vec::new(), is_alive: Vec::new() }
    }

    fn get(&self, entity: usize) -> Option<&dyn Replicate> {
        self.parts[entity].as_ref().map(S::component)
    }

    fn get_mut(&mut self, entity: usize) -> Option<&mut dyn Replicate> {
        self.parts[entity].as_mut().map(S::component_mut)
    }

    fn inserted(&mut self, entity: usize) -> &mut dyn Replicate {
        self.get_mut(entity).expect("naia updates only what it has inserted")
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

impl<S: Stored> WorldRefType<usize> for &mut World<S> {
    fn has_entity(&self, entity: &usize) -> bool {
        self.is_alive[*entity]
    }

    fn entities(&self) -> Vec<usize> {
        (0..self.is_alive.len()).filter(|&entity| self.is_alive[entity]).collect()
    }

    fn has_component<R: ReplicatedComponent>(&self, entity: &usize) -> bool {
        self.get(*entity).is_some_and(|component| component.to_any().is::<R>())
    }

    fn has_component_of_kind(&self, entity: &usize, _: &ComponentKind) -> bool {
        self.parts[*entity].is_some()
    }

    fn component<R: ReplicatedComponent>(
        &self,
        entity: &usize,
    ) -> Option<ReplicaRefWrapper<'_, R>> {
        let part = self.get(*entity)?.to_any().downcast_ref::<R>()?;
        Some(ReplicaRefWrapper::new(Borrowed(part)))
    }

    fn component_of_kind(
        &self,
        entity: &usize,
        _: &ComponentKind,
    ) -> Option<ReplicaDynRefWrapper<'_>> {
        Some(ReplicaDynRefWrapper::new(ReplicaDynRef::new(self.get(*entity)?)))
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

impl<S: Stored> WorldMutType<usize> for &mut World<S> {
    fn spawn_entity(&mut self) -> usize {
        self.parts.push(None);
        self.is_alive.push(true);
        self.parts.len() - 1
    }

    fn despawn_entity(&mut self, entity: &usize) {
        self.parts[*entity] = None;
        self.is_alive[*entity] = false;
    }

    fn component_kinds(&mut self, entity: &usize) -> Vec<ComponentKind> {
        self.get(*entity).into_iter().map(Replicate::kind).collect()
    }

    fn component_mut<R: ReplicatedComponent>(
        &mut self,
        entity: &usize,
    ) -> Option<ReplicaMutWrapper<'_, R>> {
        let part = self.get_mut(*entity)?.to_any_mut().downcast_mut::<R>()?;
        Some(ReplicaMutWrapper::new(Borrowed(part)))
    }

    fn component_mut_of_kind(
        &mut self,
        entity: &usize,
        _: &ComponentKind,
    ) -> Option<ReplicaDynMutWrapper<'_>> {
        Some(ReplicaDynMutWrapper::new(ReplicaDynMut::new(self.get_mut(*entity)?)))
    }

    fn component_apply_update(
        &mut self,
        converter: &dyn LocalEntityAndGlobalEntityConverter,
        entity: &usize,
        _: &ComponentKind,
        update: ComponentUpdate,
    ) -> Result<(), SerdeErr> {
        self.inserted(*entity).read_apply_update(converter, update)
    }

    fn component_apply_field_update(
        &mut self,
        converter: &dyn LocalEntityAndGlobalEntityConverter,
        entity: &usize,
        _: &ComponentKind,
        update: ComponentFieldUpdate,
    ) -> Result<(), SerdeErr> {
        self.inserted(*entity).read_apply_field_update(converter, update)
    }

    fn insert_component<R: ReplicatedComponent>(&mut self, entity: &usize, component: R) {
        self.insert_boxed_component(entity, Box::new(component));
    }

    fn insert_boxed_component(&mut self, entity: &usize, component: Box<dyn Replicate>) {
        self.parts[*entity] = S::from_boxed(component);
    }

    fn remove_component<R: ReplicatedComponent>(&mut self, entity: &usize) -> Option<R> {
        self.parts[*entity].take()?.into_boxed().to_boxed_any().downcast().ok().map(|part| *part)
    }

    fn remove_component_of_kind(
        &mut self,
        entity: &usize,
        _: &ComponentKind,
    ) -> Option<Box<dyn Replicate>> {
        self.parts[*entity].take().map(S::into_boxed)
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
