//! A range of addresses, as a command line gives it.

use std::net::IpAddr;
use std::str::FromStr;
use std::{error, fmt};

use ipnet::IpNet;

/// A range such as `10.0.0.0/8` or `2001:db8::/32`, or one address. Make one with `parse`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressRange(IpNet);

impl AddressRange {
    pub(crate) fn contains(self, ip: IpAddr) -> bool {
        self.0.contains(&ip)
    }
}

impl FromStr for AddressRange {
    type Err = AddressRangeError;

    fn from_str(text: &str) -> Result<Self, AddressRangeError> {
        let text = text.trim();
        let one = text.parse::<IpAddr>().map(|ip| ip.to_canonical().into());
        one.or_else(|_| text.parse()).map(Self).map_err(|_| AddressRangeError)
    }
}

/// Why a text is no [`AddressRange`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AddressRangeError;

impl fmt::Display for AddressRangeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("write an IP address, or a range such as 10.0.0.0/8")
    }
}

impl error::Error for AddressRangeError {}
