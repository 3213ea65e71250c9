//! This process's memory, as the kernel counts it.

use rustix::process::{Resource, Rlimit, setrlimit};

use crate::Result;

/// From now on an allocation past `mebibytes` fails, which aborts the process.
pub(crate) fn cap(mebibytes: u64) -> Result {
    let bytes = Some(mebibytes << 20);
    Ok(setrlimit(Resource::Data, Rlimit { current: bytes, maximum: bytes })?)
}

pub(crate) fn peak_mebibytes() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kibibytes = line.and_then(|line| line.split_whitespace().next()).ok_or("no VmHWM")?;
    Ok(kibibytes.parse::<u64>()?.div_ceil(1024))
}
