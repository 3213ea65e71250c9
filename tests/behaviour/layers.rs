//! No layer imports from one above it. `docs/internals/architecture.md` says what each is for.

use std::fs;
use std::path::{Path, PathBuf};

/// The modules of `netcore-runtime`, from the bottom up.
const RUNTIME: &[&str] = &[
    "url",
    "limits",
    "wire",
    "schema",
    "collections",
    "world",
    "connection",
    "interest",
    "replication",
    "endpoints",
];

/// The modules of `netcore`, from the bottom up. `prelude` names them all, and has no code.
const NETCORE: &[&str] = &[
    "sealed",
    "stop_signal",
    "player",
    "clock",
    "transport",
    "agones",
    "framework",
    "map",
    "game",
    "movement",
    "session",
    "assembly",
    "stored",
    "replay",
    "snapshot",
    "inspector",
    "machine",
    "sim",
    "instance",
    "private",
];

fn rust_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            rust_files(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
}

/// What `source` names of its crate's root, without its comments and unit tests. `depth` is how many
/// `super`s lead from its module to the root. An import of several names at once gives "".
fn named_in_root(source: &str, depth: usize) -> Vec<&str> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    let by_super = "super::".repeat(depth);
    let mut names = Vec::new();
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for root in ["crate::", &by_super] {
            for rest in line.split(root).skip(1) {
                let end = rest.find(|it: char| !it.is_alphanumeric() && it != '_');
                names.push(&rest[..end.unwrap_or(rest.len())]);
            }
        }
    }
    names
}

/// What `source`, in `layer`, imports from above it or from the root itself.
fn forbidden<'a>(layers: &[&str], layer: &str, source: &'a str, depth: usize) -> Vec<&'a str> {
    let Some(height) = layers.iter().position(|known| *known == layer) else {
        panic!("give `{layer}` its place among the layers, here and in architecture.md");
    };
    let mut names = named_in_root(source, depth);
    names.retain(|name| !layers[..=height].contains(name));
    names
}

fn assert_layered(package: &str, layers: &[&str]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(package).join("src");
    let mut files = Vec::new();
    rust_files(&root, &mut files);
    assert!(files.len() > layers.len(), "{root:?} lacks its sources");
    for file in files {
        let module = file.strip_prefix(&root).unwrap().with_extension("");
        let module: Vec<_> = module
            .iter()
            .map(|part| part.to_str().unwrap())
            .filter(|part| *part != "mod")
            .collect();
        if matches!(module[..], ["lib" | "prelude"]) {
            continue;
        }
        let source = fs::read_to_string(&file).unwrap().replace("\r\n", "\n");
        let names = forbidden(layers, module[0], &source, module.len());
        assert!(
            names.is_empty(),
            "{file:?} imports {names:?}, which is no layer below it; move what both need down"
        );
    }
}

#[test]
fn the_runtime_imports_downward() {
    assert_layered("netcore-runtime", RUNTIME);
}

#[test]
fn netcore_imports_downward_and_not_from_its_root() {
    assert_layered("netcore", NETCORE);
}

#[test]
fn each_way_to_import_upward_is_found() {
    let in_wire = |source| forbidden(RUNTIME, "wire", source, 2);
    assert_eq!(in_wire("use crate::world::World;"), ["world"]);
    assert_eq!(in_wire("let id = super::super::schema::first();"), ["schema"]);
    assert_eq!(in_wire("use crate::Reexported;"), ["Reexported"]);
    assert_eq!(in_wire("use crate::{url, world};"), [""]);
    assert_eq!(in_wire("use crate::limits::Limit;\n/// See [`crate::world`]."), [""; 0]);
}
