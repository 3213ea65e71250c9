//! Makes a libFuzzer program of a target in `tests/parsers`.

use std::fs;
use std::path::Path;

pub use netcore_test_parsers as targets;

/// Writes a target's seeds into the folder that `NETCORE_CORPUS` names, if it is set.
pub fn sow(target: targets::Target) {
    let Some(folder) = std::env::var_os("NETCORE_CORPUS") else { return };
    for (index, seed) in (target.seeds)().iter().enumerate() {
        let path = Path::new(&folder).join(format!("seed-{index}"));
        fs::write(path, seed).expect("the corpus is a folder that can be written");
    }
}

/// The whole program for the target with this name.
#[macro_export]
macro_rules! fuzz {
    ($target:ident) => {
        libfuzzer_sys::fuzz_target!(init: $crate::sow($crate::targets::$target), |input: &[u8]| {
            ($crate::targets::$target.run)(input);
        });
    };
}
