#![no_main]

netcore_fuzz::fuzz!(KEYS);
