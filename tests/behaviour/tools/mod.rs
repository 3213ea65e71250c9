//! What a developer tests and debugs with, and the files that it reads.

mod explain;
mod simulator;
mod stats;
mod traces;
mod windows_files;
