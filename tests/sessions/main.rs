//! Online sessions, through the public API. All traffic stays on loopback.

mod codes;
mod directory_client;
mod directory_service;
mod evening;
mod lan;
mod login;
mod matches;
mod own_backend;
mod rig;
mod services;
mod suite;
