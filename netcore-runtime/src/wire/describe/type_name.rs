//! Names of Rust types, for schemas and messages.

/// A type's name without module paths, which differ between a client's and a server's crate.
pub(crate) fn short_type_name<T: ?Sized>() -> String {
    without_paths(std::any::type_name::<T>())
}

pub(crate) fn without_paths(type_name: &str) -> String {
    let is_separator = |char: char| !char.is_alphanumeric() && char != '_' && char != ':';
    let paths = type_name.split_inclusive(is_separator);
    paths.map(|path| path.rsplit("::").next().unwrap_or(path)).collect()
}
