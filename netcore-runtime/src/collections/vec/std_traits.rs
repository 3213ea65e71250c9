//! The traits that make a `NetVec` feel like a `Vec`. None of them looks at or copies the journal.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::slice::{self, SliceIndex};
use std::{fmt, vec};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::NetVec;

impl<T> Default for NetVec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Clone> Clone for NetVec<T> {
    fn clone(&self) -> Self {
        self.to_vec().into()
    }
}

impl<T: fmt::Debug> fmt::Debug for NetVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}

impl<T> Deref for NetVec<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.as_slice()
    }
}

/// Elements may move through this, so the next send compares them all.
impl<T> DerefMut for NetVec<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.journal = None;
        self.items.as_mut_slices().0
    }
}

impl<T> AsRef<[T]> for NetVec<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for NetVec<T> {
    type Output = I::Output;

    #[inline]
    #[track_caller]
    fn index(&self, index: I) -> &I::Output {
        &self.as_slice()[index]
    }
}

impl<T, I: SliceIndex<[T]>> IndexMut<I> for NetVec<T> {
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        let len = self.len();
        match self.get_mut(index) {
            Some(part) => part,
            None => panic!("index out of bounds for a NetVec of length {len}"),
        }
    }
}

macro_rules! equals {
    ($($other:ty [$($generics:tt)*])+) => {$(
        impl<T: PartialEq<U>, U, $($generics)*> PartialEq<$other> for NetVec<T> {
            fn eq(&self, other: &$other) -> bool {
                self[..] == other[..]
            }
        }
    )+};
}

equals!(NetVec<U> [] Vec<U> [] [U] [] &[U] [] [U; N] [const N: usize]);

impl<T: Eq> Eq for NetVec<T> {}

impl<T: Hash> Hash for NetVec<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_slice().hash(state);
    }
}

impl<T> From<Vec<T>> for NetVec<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items: items.into(), journal: None }
    }
}

impl<T, const N: usize> From<[T; N]> for NetVec<T> {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

impl<T> From<NetVec<T>> for Vec<T> {
    fn from(list: NetVec<T>) -> Self {
        list.items.into()
    }
}

impl<T> FromIterator<T> for NetVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T> Extend<T> for NetVec<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        for item in items {
            self.push(item);
        }
    }
}

impl<'a, T: Copy> Extend<&'a T> for NetVec<T> {
    fn extend<I: IntoIterator<Item = &'a T>>(&mut self, items: I) {
        self.extend(items.into_iter().copied());
    }
}

impl<T> IntoIterator for NetVec<T> {
    type Item = T;
    type IntoIter = vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from(self).into_iter()
    }
}

impl<'a, T> IntoIterator for &'a NetVec<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut NetVec<T> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: Serialize> Serialize for NetVec<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_slice().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for NetVec<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}
