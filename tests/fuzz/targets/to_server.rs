#![no_main]

netcore_fuzz::fuzz!(TO_SERVER);
