#![no_main]

netcore_fuzz::fuzz!(TO_CLIENT_STREAM);
