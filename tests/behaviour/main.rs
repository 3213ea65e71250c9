//! Behaviour through the public API, one subject to a file.

mod bandwidth;
mod collections;
mod conditions;
mod congestion;
mod dormancy;
mod explain;
mod graph;
mod levels;
mod links;
mod logs;
mod macros_fields;
mod macros_hygiene;
mod macros_rpcs;
mod macros_values;
mod model;
mod relevancy;
mod score;
mod stats;
mod subobjects;
mod tear_off;
mod update_rates;
mod url;
mod values;
