//! What `--record` and `--inspect` add to an instance. Neither needs a call in each frame.

use std::io::{Write, stdout};
use std::path::PathBuf;

use netcore::inspector::Inspector;
use netcore::prelude::*;
use netcore::replay::Recording;

use crate::Result;
use crate::arguments::Arguments;

pub(crate) struct Tools {
    recording: Option<(Recording, PathBuf)>,
    /// Where the inspector's page is.
    pub(crate) inspector: Option<String>,
}

impl Tools {
    pub(crate) fn attach(instance: &mut GameInstance, arguments: &Arguments) -> Result<Self> {
        let mut tools = Self { recording: None, inspector: None };
        if let Some(path) = &arguments.hosting.record {
            tools.recording = Some((Recording::start(instance.world(), path)?, path.clone()));
        }
        if arguments.inspect {
            let inspector = Inspector::local()?;
            tools.inspector = Some(inspector.url());
            instance.set_inspector(inspector);
        }
        Ok(tools)
    }

    /// Completes the file. A recording that failed on the way has not stopped the game, and fails here.
    pub(crate) fn finish(self) -> Result {
        if let Some((recording, path)) = self.recording {
            let recorded = recording.finish()?;
            let seconds = recorded.duration.as_secs();
            let kilobytes = recorded.bytes.div_ceil(1000);
            let path = path.display();
            writeln!(
                stdout(),
                "Recorded {seconds} s in {kilobytes} kB. `arena replay {path}` plays it."
            )?;
        }
        Ok(())
    }
}
