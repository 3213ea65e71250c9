//! The tables that the macros emit. They are plain data, built in constants.

use std::any::{Any, TypeId};

use glam::{Quat, Vec3};

use super::{Codec, Cond, FieldCapture, FieldReader, FieldWriter, StateKeeper};
use crate::wire::Format;

/// A type that can be an actor's `location` field.
///
/// A two-dimensional location lies in the plane where `z` is zero.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a `location`",
    label = "not a location",
    note = "use a vector of two or three numbers, such as `Vec3`, or implement `netcore::Location` for this type"
)]
pub trait Location {
    /// Where the actor is, for relevancy and priority.
    fn location(&self) -> Vec3;

    /// Where to draw the actor.
    fn shown_location(&self) -> Vec3 {
        self.location()
    }

    /// How to turn the actor when drawing it, if this type says so.
    fn shown_rotation(&self) -> Option<Quat> {
        None
    }
}

/// Gives a `location` field as what it is.
pub(super) type AsLocation = fn(&dyn Any) -> Option<&dyn Location>;

macro_rules! locations {
    ($($ty:ty => |$value:ident| $location:expr,)+) => {$(
        #[diagnostic::do_not_recommend]
        impl Location for $ty {
            #[inline]
            fn location(&self) -> Vec3 {
                let $value = *self;
                $location
            }
        }
    )+};
}

locations! {
    Vec3 => |at| at,
    glam::Vec3A => |at| at.into(),
    glam::DVec3 => |at| at.as_vec3(),
    glam::IVec3 => |at| at.as_vec3(),
    [f32; 3] => |at| at.into(),
    glam::Vec2 => |at| at.extend(0.0),
    glam::DVec2 => |at| at.as_vec2().extend(0.0),
    glam::IVec2 => |at| at.as_vec2().extend(0.0),
    [f32; 2] => |at| Vec3::new(at[0], at[1], 0.0),
}

#[cfg(feature = "glam032")]
locations! {
    glam032::Vec3 => |at| at.to_array().into(),
    glam032::Vec3A => |at| at.to_array().into(),
    glam032::DVec3 => |at| at.as_vec3().to_array().into(),
    glam032::IVec3 => |at| at.as_vec3().to_array().into(),
    glam032::Vec2 => |at| Vec3::new(at.x, at.y, 0.0),
    glam032::DVec2 => |at| Vec3::new(at.x as f32, at.y as f32, 0.0),
    glam032::IVec2 => |at| Vec3::new(at.x as f32, at.y as f32, 0.0),
}

/// Reaches a struct's `#[replicated]` members by their place in [`Shape::MEMBERS`].
///
/// A game's generic code sees these methods through `T: Replicate`. The underscores keep the codec's
/// from meeting a `read` or a `write` of another trait.
pub trait Members: Any + Send {
    /// The member at `index`, which is in range.
    fn member(&self, index: usize) -> &dyn Any;
    /// The member at `index`, which is in range.
    fn member_mut(&mut self, index: usize) -> &mut dyn Any;

    /// Captures the fields. The first has the index `first`, and the result is the one after the
    /// last, as a flattened struct's fields are numbered among those of its holder.
    fn __capture(&self, capture: &mut FieldCapture<'_>, first: usize) -> usize;

    /// Reads the fields, which are numbered as for [`Members::__capture`].
    fn __read(&mut self, reader: &mut FieldReader<'_, '_>, first: usize) -> usize;

    /// Hands the keeper all the members that are marked `predicted`, in order, or none of them.
    #[doc(hidden)]
    fn __keep_state(&mut self, _keeper: &mut StateKeeper<'_>) {}
}

/// Describes a struct's `#[replicated]` members.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not derive `Replicate`",
    note = "add `#[derive(Replicate)]` to the struct"
)]
pub trait Shape: Members + Sized {
    /// The name in the schema.
    const NAME: &'static str;
    /// In the order of declaration.
    const MEMBERS: &'static [Member];
    /// Its objects are never saved.
    const __IS_TRANSIENT: bool = false;

    /// Writes the fields' changes. They are numbered as for [`Members::__capture`].
    fn __write(writer: &mut FieldWriter<'_>, first: usize) -> usize;
}

/// What a field with `authority = Owner` needs. Only `netcore` knows the types of both parts.
#[derive(Debug, Clone, Copy)]
pub struct OwnerAuthority {
    /// What adds such fields to a game.
    pub installer: &'static (dyn Any + Send + Sync),
    /// How the owner's values are sent and checked.
    pub rules: &'static (dyn Any + Send + Sync),
}

/// A `#[replicated]` member: a field, or a flattened struct of fields.
#[derive(Debug, Clone, Copy)]
pub struct Member {
    pub(super) name: &'static str,
    pub(super) content: Content,
    pub(super) cond: Cond,
    pub(super) notify: bool,
    pub(super) notify_always: bool,
    pub(super) notify_server: bool,
    pub(super) is_predicted: bool,
    pub(super) owner_authority: Option<OwnerAuthority>,
    pub(super) is_transient: bool,
    pub(super) locate: Option<fn(&dyn Any) -> Option<Vec3>>,
    /// Beside `locate`, which replication calls for each move, and which needs one call less.
    pub(super) as_location: Option<AsLocation>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Content {
    Field(&'static Codec, Format),
    Flattened(Flattened),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Flattened {
    pub(super) type_id: fn() -> TypeId,
    pub(super) members: &'static [Member],
    pub(super) is_transient: bool,
    pub(super) open: fn(&dyn Any) -> &dyn Members,
    pub(super) open_mut: fn(&mut dyn Any) -> &mut dyn Members,
}

impl Member {
    const fn new(name: &'static str, content: Content) -> Self {
        Self {
            name,
            content,
            cond: Cond::None,
            notify: false,
            notify_always: false,
            notify_server: false,
            is_predicted: false,
            owner_authority: None,
            is_transient: false,
            locate: None,
            as_location: None,
        }
    }

    /// A field.
    pub const fn field(name: &'static str, codec: &'static Codec, format: Format) -> Self {
        Self::new(name, Content::Field(codec, format))
    }

    /// A struct whose fields count as this one's.
    pub const fn flatten<T: Shape>(name: &'static str) -> Self {
        const WRONG_TYPE: &str = "a flattened member is of its descriptor's type";
        let flattened = Flattened {
            type_id: TypeId::of::<T>,
            members: T::MEMBERS,
            is_transient: T::__IS_TRANSIENT,
            open: |member| member.downcast_ref::<T>().expect(WRONG_TYPE),
            open_mut: |member| member.downcast_mut::<T>().expect(WRONG_TYPE),
        };
        Self::new(name, Content::Flattened(flattened))
    }

    /// Sets the name.
    pub const fn named(mut self, name: &'static str) -> Self {
        self.name = name;
        self
    }

    /// Sets the condition.
    pub const fn cond(mut self, cond: Cond) -> Self {
        self.cond = cond;
        self
    }

    /// Gives the field a notify, and says when it runs.
    pub const fn notify(mut self, always: bool, on_server: bool) -> Self {
        self.notify = true;
        self.notify_always = always;
        self.notify_server = on_server;
        self
    }

    /// Has clients predict the field. Generated code passes a constant that only a fitting type has.
    pub const fn predicted(mut self, _proof: ()) -> Self {
        self.is_predicted = true;
        self
    }

    /// Has the field's owner decide its value.
    pub const fn decided_by_owner(mut self, authority: OwnerAuthority) -> Self {
        self.owner_authority = Some(authority);
        self
    }

    /// Keeps the field out of snapshots.
    pub const fn transient(mut self) -> Self {
        self.is_transient = true;
        self
    }

    /// Makes the field, a `T`, the actor's location.
    pub const fn location<T: Location + 'static>(mut self) -> Self {
        self.locate = Some(|field| field.downcast_ref().map(T::location));
        self.as_location = Some(|field| Some(field.downcast_ref::<T>()?));
        self
    }

    /// How many `location` fields there are, counting those of flattened structs.
    pub const fn count_locations(members: &[Self]) -> usize {
        let mut count = 0;
        let mut index = 0;
        while index < members.len() {
            count += match &members[index].content {
                Content::Field(..) => members[index].locate.is_some() as usize,
                Content::Flattened(inner) => Self::count_locations(inner.members),
            };
            index += 1;
        }
        count
    }
}

/// Where an RPC is meant to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RpcKind {
    /// On the server, called by the actor's owner.
    Server,
    /// On the client that owns the actor.
    Client,
    /// On the server, and on each client to which the actor is relevant.
    Multicast,
}

/// The options of one `#[rpc]`.
#[derive(Debug, Clone, Copy)]
pub struct RpcDescriptor {
    /// The method's name. In a trait it is `Trait::method`, and in a flattened struct `member.method`.
    pub name: &'static str,
    /// Its direction.
    pub kind: RpcKind,
    /// `reliable`.
    pub reliable: bool,
    /// `when_shown`.
    pub when_shown: bool,
    /// `channel`.
    pub channel: Option<&'static str>,
    /// Whether it returns a value.
    pub has_reply: bool,
    /// `validate`.
    pub validate: bool,
    /// `any_client`.
    pub any_client: bool,
    /// `rate`, in calls a second. Above zero.
    pub rate: Option<f64>,
    /// Its body is not in this build. That is no part of the schema.
    pub stripped: bool,
}
