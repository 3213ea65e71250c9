//! A description of a value's bits, complete enough to read them without the game's code.

use std::any::TypeId;
use std::fmt;

use crate::wire::value::{Float, Integer};
use crate::wire::{Format, Lane, MAX_LANES};

type Fields = Vec<(&'static str, WireType)>;

/// What a value looks like on the wire. Its `Display` is the text that schemas compare.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs, reason = "only generated code names this type")]
pub enum WireType {
    Bool,
    Integer(Integer),
    Float(Float),
    String {
        max_len: Option<usize>,
    },
    /// An id, with the name of its target's type if it has one.
    Id(Option<&'static str>),
    /// A named type that travels as another.
    Alias(&'static str, Box<WireType>),
    Vector {
        name: &'static str,
        component: Box<WireType>,
        count: usize,
    },
    Option(Box<WireType>),
    Array(Box<WireType>, usize),
    Tuple(Vec<WireType>),
    List {
        element: Box<WireType>,
        max_len: Option<usize>,
    },
    Map {
        key: Box<WireType>,
        value: Box<WireType>,
        max_len: Option<usize>,
    },
    Struct(&'static str, Fields),
    Enum(&'static str, Vec<(&'static str, Fields)>),
    /// The struct or enum that encloses this one, so many further levels out.
    Recursive(&'static str, usize),
    /// A length, and that many bytes of postcard.
    Serde {
        name: String,
        /// What its `Deserialize` expects. `Display` leaves it out.
        layout: String,
        max_len: Option<usize>,
    },
}

impl WireType {
    /// The lanes of a value that is always the same few numbers.
    pub(crate) fn lanes(&self) -> Option<Vec<Lane>> {
        let lanes: Vec<Lane> = match self {
            Self::Bool => vec![Lane::Fixed(1)],
            Self::Integer(integer) => vec![integer.lane],
            Self::Float(float) => vec![float.lane()],
            Self::Alias(_, form) => form.lanes()?,
            Self::Vector { component, count, .. } => component.lanes()?.repeat(*count),
            Self::Array(element, len @ ..=MAX_LANES) => {
                // An element of no bits is padded to one.
                let has_bits = |lanes: &Vec<Lane>| lanes.iter().any(|&lane| lane != Lane::Fixed(0));
                element.lanes().filter(has_bits)?.repeat(*len)
            }
            Self::Enum(_, variants) if variants.iter().all(|(_, fields)| fields.is_empty()) => {
                vec![Lane::of_variants(
                    u32::try_from(variants.len()).ok().filter(|&count| count > 0)?,
                )]
            }
            Self::Struct(_, fields) => Self::lanes_of(fields.iter().map(|(_, field)| field))?,
            Self::Tuple(fields) => Self::lanes_of(fields.iter())?,
            _ => return None,
        };
        (1..=MAX_LANES).contains(&lanes.len()).then_some(lanes)
    }

    fn lanes_of<'a>(fields: impl Iterator<Item = &'a Self>) -> Option<Vec<Lane>> {
        Some(fields.map(Self::lanes).collect::<Option<Vec<_>>>()?.concat())
    }

    /// The layouts of the serde values in it, which both ends must agree on too. `None` if it has none.
    pub fn serde_layouts(&self) -> Option<String> {
        let inner: Vec<&Self> = match self {
            Self::Serde { layout, .. } => return Some(layout.clone()),
            Self::Option(inner) | Self::Array(inner, _) | Self::List { element: inner, .. } => {
                vec![inner]
            }
            Self::Tuple(fields) => fields.iter().collect(),
            Self::Map { key, value, .. } => vec![key, value],
            Self::Struct(_, fields) => fields.iter().map(|(_, field)| field).collect(),
            Self::Enum(_, variants) => {
                variants.iter().flat_map(|(_, fields)| fields).map(|(_, field)| field).collect()
            }
            _ => return None,
        };
        let layouts: Vec<String> = inner.into_iter().filter_map(Self::serde_layouts).collect();
        (!layouts.is_empty()).then(|| layouts.join("; "))
    }

    /// Whether a value of this type can hold an id.
    pub(crate) fn holds_ids(&self) -> bool {
        self.holds(&|inner| matches!(inner, Self::Id(_)))
    }

    /// Whether it can hold a quaternion, which is normalised after rounding.
    pub(crate) fn holds_rotations(&self) -> bool {
        self.holds(&|inner| matches!(inner, Self::Vector { name: "Quat" | "DQuat", .. }))
    }

    /// Whether it stands for an enclosing type anywhere.
    pub(super) fn is_recursive(&self) -> bool {
        self.holds(&|inner| match inner {
            Self::Alias(_, form) => form.is_recursive(),
            _ => matches!(inner, Self::Recursive(..)),
        })
    }

    fn holds(&self, is_wanted: &dyn Fn(&Self) -> bool) -> bool {
        let any = |fields: &Fields| fields.iter().any(|(_, field)| field.holds(is_wanted));
        match self {
            Self::Option(inner) | Self::Array(inner, _) | Self::List { element: inner, .. } => {
                inner.holds(is_wanted)
            }
            Self::Tuple(fields) => fields.iter().any(|field| field.holds(is_wanted)),
            Self::Map { key, value, .. } => key.holds(is_wanted) || value.holds(is_wanted),
            Self::Struct(_, fields) => any(fields),
            Self::Enum(_, variants) => variants.iter().any(|(_, fields)| any(fields)),
            _ => is_wanted(self),
        }
    }
}

fn show_fields(name: &str, fields: &Fields) -> String {
    let fields: Vec<_> = fields.iter().map(|(name, field)| format!("{name}: {field}")).collect();
    if fields.is_empty() { name.into() } else { format!("{name} {{ {} }}", fields.join(", ")) }
}

impl fmt::Display for WireType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = |max: &Option<usize>| max.map_or(String::new(), |max| format!(" up to {max}"));
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => float.fmt(f),
            Self::String { max_len } => write!(f, "String{}", limit(max_len)),
            Self::Id(None) => f.write_str("NetId"),
            Self::Id(Some(target)) => write!(f, "NetRef<{target}>"),
            Self::Alias(name, _) | Self::Recursive(name, _) => f.write_str(name),
            Self::Vector { name, component, .. } => write!(f, "{name}<{component}>"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Tuple(fields) => {
                let fields: Vec<_> = fields.iter().map(Self::to_string).collect();
                write!(f, "({})", fields.join(", "))
            }
            Self::List { element, max_len } => write!(f, "List<{element}>{}", limit(max_len)),
            Self::Map { key, value, max_len } => write!(f, "Map<{key}, {value}>{}", limit(max_len)),
            Self::Struct(name, fields) => f.write_str(&show_fields(name, fields)),
            Self::Enum(name, variants) => {
                let variants: Vec<_> =
                    variants.iter().map(|(name, fields)| show_fields(name, fields)).collect();
                write!(f, "{name} {{ {} }}", variants.join(" | "))
            }
            Self::Serde { name, max_len, .. } => write!(f, "serde {name}{}", limit(max_len)),
        }
    }
}

/// One field of a derived type, or one argument of an RPC.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    name: &'static str,
    format: Format,
    describe: fn(&mut Describer<'_>, &Format) -> WireType,
}

impl Part {
    /// A tuple field's name is its index.
    pub const fn new(
        name: &'static str,
        format: Format,
        describe: fn(&mut Describer<'_>, &Format) -> WireType,
    ) -> Self {
        Self { name, format, describe }
    }
}

/// Builds [`WireType`]s, and cuts recursive ones short.
pub struct Describer<'a> {
    enclosing: Vec<TypeId>,
    registered_name: &'a dyn Fn(TypeId) -> Option<&'static str>,
    is_exact: bool,
}

impl<'a> Describer<'a> {
    pub(crate) fn new(registered_name: &'a dyn Fn(TypeId) -> Option<&'static str>) -> Self {
        Self { enclosing: Vec::new(), registered_name, is_exact: false }
    }

    /// For what [`Encoder::exact`](crate::wire::Encoder::exact) writes. Give it a plain format.
    pub(crate) fn exact() -> Self {
        Self { is_exact: true, ..Self::new(&|_| None) }
    }

    pub(crate) fn registered_name(&self, target: TypeId) -> Option<&'static str> {
        (self.registered_name)(target)
    }

    /// Describes the struct `T`.
    pub fn structure<T: 'static>(&mut self, name: &'static str, fields: &[Part]) -> WireType {
        self.structure_of(TypeId::of::<T>(), name, fields)
    }

    fn structure_of(&mut self, id: TypeId, name: &'static str, fields: &[Part]) -> WireType {
        self.enclose(id, name, &|this| WireType::Struct(name, this.fields(fields)))
    }

    /// Describes the enum `T`.
    pub fn enumeration<T: 'static>(
        &mut self,
        name: &'static str,
        variants: &[(&'static str, &[Part])],
    ) -> WireType {
        self.enclose(TypeId::of::<T>(), name, &|this| {
            let variants = variants.iter().map(|&(name, fields)| (name, this.fields(fields)));
            WireType::Enum(name, variants.collect())
        })
    }

    fn fields(&mut self, fields: &[Part]) -> Fields {
        let describe = |part: &Part| {
            let format = if self.is_exact { &Format::PLAIN } else { &part.format };
            (part.name, (part.describe)(self, format))
        };
        fields.iter().map(describe).collect()
    }

    fn enclose(
        &mut self,
        id: TypeId,
        name: &'static str,
        describe: &dyn Fn(&mut Self) -> WireType,
    ) -> WireType {
        if let Some(levels) = self.enclosing.iter().rev().position(|&outer| outer == id) {
            return WireType::Recursive(name, levels);
        }
        self.enclosing.push(id);
        let described = describe(self);
        self.enclosing.pop();
        described
    }
}
