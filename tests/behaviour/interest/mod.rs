//! Which connection gets which actors and fields, and when.

mod conditions;
mod dormancy;
mod graph;
mod relevancy;
mod secrecy;
mod update_rates;
