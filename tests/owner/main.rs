//! Fields with `authority = Owner`.

mod builds;
mod camp;
mod evenness;
mod features;
mod forgery;
mod forms;
mod handover;
mod limits;
mod overruling;
mod writing;
