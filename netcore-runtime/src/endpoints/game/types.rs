//! Lists a game's types, and the traits that they implement.

use std::any::TypeId;

use super::Setup;
use crate::schema::FoundField;
use crate::world::{Actor, Class, ImplementedBy, Replicate, Subobject};

impl Setup {
    /// As `Game::actor`. Returns the fields of the type, and of the static subobjects that it lists.
    #[track_caller]
    pub fn add_actor<T: Actor>(&mut self) -> Vec<FoundField> {
        self.add_class(Class::of_actor::<T>())
    }

    /// As `Game::subobject`. Returns the fields of the type.
    #[track_caller]
    pub fn add_subobject<T: Subobject>(&mut self) -> Vec<FoundField> {
        self.add_class(Class::of_subobject::<T>())
    }

    #[track_caller]
    fn add_class(&mut self, class: Class) -> Vec<FoundField> {
        let mut fields = class.source.fields();
        let parts = class.static_subobjects();
        self.list(class);
        for part in parts {
            if self.place_of(part.source.type_id).is_none() {
                fields.extend(part.source.fields());
                let type_id = part.source.type_id;
                self.list(part);
                self.implied.push(type_id);
            }
        }
        fields
    }

    #[track_caller]
    fn list(&mut self, class: Class) {
        let new = &class.source;
        let name = new.name;
        let Some(place) = self.place_of(new.type_id) else {
            let mut namesakes = self.classes.iter().filter(|old| old.source.name == name);
            assert!(
                namesakes.all(|old| old.instance_name() != class.instance_name()),
                "two types are named `{name}`: give one another name in the schema, with \
                 `#[replicated(name = \"Other{name}\")]` on its struct"
            );
            return self.classes.push(class);
        };
        assert!(
            self.classes[place].source.kind == new.kind,
            "`{name}` is listed as both an actor and a subobject: it can be only one in a game"
        );
        // Types tick in the order in which the game itself lists them.
        if self.implied.contains(&new.type_id) {
            self.implied.retain(|&implied| implied != new.type_id);
            self.classes[place..].rotate_left(1);
        }
    }

    fn place_of(&self, type_id: TypeId) -> Option<usize> {
        self.classes.iter().position(|class| class.source.type_id == type_id)
    }

    /// As `Game::implements`.
    #[track_caller]
    pub fn add_implementation<T: Replicate, U: ImplementedBy<T> + ?Sized>(&mut self) {
        let name = T::NAME;
        let Some(place) = self.place_of(TypeId::of::<T>()) else {
            panic!(
                "the game does not list `{name}` yet: put `.actor::<{name}>()` or \
                 `.subobject::<{name}>()` before `implements`"
            );
        };
        self.classes[place].implement::<T, U>();
    }
}
