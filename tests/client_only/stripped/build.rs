//! Makes this crate, and no other, a client-only build.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cfg=netcore_client_only");
}
