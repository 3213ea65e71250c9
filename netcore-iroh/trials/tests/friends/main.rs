//! netcore-iroh and its service, through their public API. All traffic stays on loopback.

mod party;
mod playing;
mod service;
mod stalls;
mod strangers;
