#![no_main]

netcore_fuzz::fuzz!(HEADERS);
