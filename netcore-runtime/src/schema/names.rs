//! Names in a schema that are put together at run time.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// Keeps a name for the life of the process. Each is made of the names of a program's own types and
/// members and is kept once, so their number is bounded.
pub(crate) fn intern(name: String) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(name.as_str()).copied().unwrap_or_else(|| {
        let name = &*name.leak();
        names.insert(name);
        name
    })
}
