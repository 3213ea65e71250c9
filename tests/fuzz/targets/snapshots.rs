#![no_main]

netcore_fuzz::fuzz!(SNAPSHOTS);
