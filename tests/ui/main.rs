//! Mistakes that must fail to compile, each beside the message that it gives.
//!
//! After changing a message, run with `TRYBUILD=overwrite` and read the difference.

#[test]
fn mistakes_are_explained() {
    trybuild::TestCases::new().compile_fail("*/*.rs");
}
