//! Actors and their objects on each machine: lifetimes, owners and callbacks.

mod callback_storm;
mod controllers;
mod frame;
mod levels;
mod lifecycle;
mod modes;
mod overrides;
mod ownership;
mod reentrancy;
mod references;
mod subobjects;
mod tear_off;
