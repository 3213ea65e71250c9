//! The server's send: what goes first under a budget, and the short cuts that must change nothing.

mod backlog;
mod bandwidth;
mod in_step;
mod resting;
mod score;
mod threads;
