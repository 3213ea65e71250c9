//! Games that are written as components.

mod cast;
mod churn;
mod events;
mod hierarchy;
mod mistakes;
mod mixing;
mod motion;
mod rollback;
mod state;
mod travel;
