//! Apps without windows, against each other over lossy links.

mod cast;
mod components;
mod entities;
mod instances;
mod schedule;
mod transforms;
