//! `netcore replay view`: the inspector on a file.

use std::io::{self, Write};
use std::path::PathBuf;

use netcore::inspector::Inspector;
use netcore::replay::Replay;

use super::in_file;
use crate::Result;
use crate::progress::Progress;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The replay
    file: PathBuf,
    /// Where to serve the page [default: 127.0.0.1:7790, or the next free port]
    #[arg(long, value_name = "ADDRESS")]
    bind: Option<String>,
    /// A host name to answer for, beside localhost and IP addresses
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
}

pub(crate) fn run(arguments: Arguments, json: bool) -> Result {
    let Arguments { file, bind, allow_host } = arguments;
    let replay = Replay::open(&file).map_err(in_file(&file))?;
    let inspector = bind.map_or_else(Inspector::local, Inspector::bind)?;
    let inspector = allow_host.into_iter().fold(inspector, Inspector::allow_host);
    if !inspector.local_addr().ip().to_canonical().is_loopback() {
        eprintln!("warning: whoever reaches {} can read the replay", inspector.local_addr());
    }
    let mut progress = Progress::new("Reading");
    let duration = replay.duration();
    let inspector = inspector
        .show_replay(replay, move |done| progress.show(done, duration))
        .map_err(in_file(&file))?;
    if json {
        writeln!(io::stdout(), "{}", serde_json::json!({ "url": inspector.url() }))?;
    } else {
        writeln!(io::stdout(), "Open {} in a browser. Ctrl-C stops.", inspector.url())?;
    }
    loop {
        std::thread::park();
    }
}
