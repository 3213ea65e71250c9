//! The build time of a generated crate with netcore's macros, against the same with serde's.
//!
//! The compiler is called directly, on the libraries that this program was built from, so that no
//! dependency is built and no cache is used.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::json;

use crate::report::{Report, Table, factor, time};
use crate::settings::Settings;
use crate::{Result, cargo};

const TYPES: usize = 200;
const FIELDS: usize = 20;
const RPCS: usize = 5;
const FIELD_TYPES: [&str; 8] = ["f32", "u32", "bool", "u8", "String", "i16", "u64", "Vec<u16>"];
const RPC_KINDS: [&str; 3] = ["server, reliable", "client, reliable", "multicast"];
/// The faster one counts.
const BUILDS: usize = 2;

/// What differs between the two crates.
struct Dialect {
    imports: &'static str,
    derive: &'static str,
    has_attributes: bool,
    /// A function that makes the compiler generate all the code of `TYPE`.
    usage: &'static str,
}

const NETCORE: Dialect = Dialect {
    imports: "netcore::prelude::*",
    derive: "Replicate",
    has_attributes: true,
    usage: "pub fn register(game: Game) -> Game { game.actor::<TYPE>() }",
};

const SERDE: Dialect = Dialect {
    imports: "serde::{Deserialize, Serialize}",
    derive: "Serialize, Deserialize",
    has_attributes: false,
    usage: "pub fn round_trip(&self) -> postcard::Result<TYPE> { \
            postcard::from_bytes(&postcard::to_allocvec(self)?) }",
};

impl Dialect {
    fn source(&self, types: usize, is_used: bool) -> String {
        let attribute = |text: String| if self.has_attributes { text } else { String::new() };
        let mut source = format!("use {};\n", self.imports);
        for index in 0..types {
            let name = format!("Type{index}");
            source += &format!("#[derive({}, Default)]\npub struct {name} {{\n", self.derive);
            for field in 0..FIELDS {
                let kind = FIELD_TYPES[(index + field) % FIELD_TYPES.len()];
                source += &attribute("#[replicated]\n".into());
                source += &format!("pub field{field}: {kind},\n");
            }
            source +=
                &format!("}}\n{}", attribute(format!("impl Actor for {name} {{}}\n#[rpcs]\n")));
            source += &format!("impl {name} {{\n");
            for rpc in 0..RPCS {
                let kind = FIELD_TYPES[(index + rpc) % FIELD_TYPES.len()];
                source += &attribute(format!("#[rpc({})]\n", RPC_KINDS[rpc % RPC_KINDS.len()]));
                source += &format!(
                    "pub fn call{rpc}(&mut self, value: {kind}, is_set: bool) \
                     {{ if is_set {{ self.field{rpc} = value; }} }}\n"
                );
            }
            source += "}\n";
            if is_used {
                source += &format!("impl {name} {{ {} }}\n", self.usage.replace("TYPE", &name));
            }
        }
        source
    }
}

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let libraries = cargo::build(".", !cfg!(debug_assertions))?;
    let folder = tempfile::tempdir()?;
    let mut table = Table::new(["Debug build", "netcore", "serde", "Over serde"]);
    let mut figures = Vec::new();
    for (name, is_used) in [("types declared", false), ("types declared and used", true)] {
        let [netcore, serde] = [NETCORE, SERDE].map(|dialect| {
            build_ms(&dialect.source(settings.scaled(TYPES), is_used), folder.path(), &libraries)
        });
        let netcore = netcore?;
        let serde = serde?;
        table.add([name.into(), time(netcore), time(serde), factor(netcore / serde)]);
        figures.push(json!({ "is_used": is_used, "netcore_ms": netcore, "serde_ms": serde }));
    }
    Ok(Report::new(figures, vec![table]))
}

fn build_ms(source: &str, folder: &Path, libraries: &HashMap<String, PathBuf>) -> Result<f64> {
    let file = folder.join("generated.rs");
    std::fs::write(&file, source)?;
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", "--crate-type=lib", "-Cdebuginfo=2", "-Cembed-bitcode=no"]);
    rustc.arg(file).arg("--out-dir").arg(folder);
    for name in ["netcore", "serde", "postcard"] {
        let library = libraries.get(name).ok_or(format!("cargo has not built {name}"))?;
        rustc.arg(format!("--extern={name}={}", library.display()));
        rustc.arg(format!("-Ldependency={}", library.with_file_name("").display()));
    }
    let mut fastest = f64::INFINITY;
    for _ in 0..BUILDS {
        let start = Instant::now();
        if !rustc.status()?.success() {
            return Err("the generated crate does not build".into());
        }
        fastest = fastest.min(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(fastest)
}
