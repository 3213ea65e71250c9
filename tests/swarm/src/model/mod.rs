//! What each client is entitled to, worked out without the library, and compared with what it has.

pub(crate) mod calls;
pub(crate) mod entitlement;
pub(crate) mod history;
pub(crate) mod inputs;
pub(crate) mod rest;
pub(crate) mod rules;
pub(crate) mod scene;
pub(crate) mod settings;
pub(crate) mod views;
pub(crate) mod witness;
