//! The thread that writes the file. It makes the checkpoints too, so they cost the game nothing.

use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use netcore_runtime::endpoints::ReplayFrame;
use web_time::{Instant, SystemTime};

use super::Recorded;
use super::queue::{Gauges, Message, weight};
use super::transcript::Transcript;
use crate::replay::RecordError;
use crate::replay::format::block::{self, Kind};
use crate::replay::format::bytes::{Output, nanos};
use crate::replay::format::map;
use crate::replay::schema::Header;

/// A block is written once it spans this long, in the game or by the clock. A crash loses no more.
const BLOCK_SPAN: Duration = Duration::from_secs(1);
const BLOCK_BYTES: usize = 256 << 10;
/// A checkpoint follows when the frames since the last have this many times its bytes. So a seek
/// reads a fixed multiple of the state, and checkpoints are a fixed share of the file.
const FRAMES_PER_CHECKPOINT: usize = 16;
const LEAST_BETWEEN_CHECKPOINTS: usize = 64 << 10;
/// What a block costs a seek beside its content, in bytes of frames.
const BLOCK_COST: usize = 512;

type Written = Result<(), RecordError>;

struct Writer<W> {
    out: W,
    transcript: Transcript,
    /// The server's time at the first frame.
    origin: Duration,
    /// Its `duration` is the time of the last frame.
    recorded: Recorded,
    /// The frames that are not written yet, and since when by the game and by the clock.
    frames: Vec<u8>,
    opened: Option<(Duration, Instant)>,
    until_checkpoint: usize,
}

pub(super) fn run(
    out: impl Write,
    messages: &Receiver<Message>,
    gauges: &Gauges,
) -> Result<Recorded, RecordError> {
    let Ok(Message::Begin(game)) = messages.recv() else { return Err(RecordError::NoFrames) };
    let Ok(Message::ReplayFrame(first)) = messages.recv() else {
        return Err(RecordError::NoFrames);
    };
    let mut writer = Writer::start(out, Transcript::new(game), first.time)?;
    let mut message = Ok(Message::ReplayFrame(first));
    loop {
        match message {
            Ok(Message::ReplayFrame(take)) => {
                writer.add(&take)?;
                gauges.queued.fetch_sub(weight(&take), Relaxed);
            }
            Err(RecvTimeoutError::Timeout) => writer.write_frames()?,
            _ => break,
        }
        message = messages.recv_timeout(writer.patience());
    }
    writer.write_frames()?;
    writer.write(Kind::End, writer.recorded.duration, &[])?;
    Ok(Recorded { dropped_frames: gauges.dropped_frames.load(Relaxed), ..writer.recorded })
}

fn single_frame(records: &[u8]) -> Vec<u8> {
    let mut frame = vec![0];
    frame.run(records);
    frame
}

impl<W: Write> Writer<W> {
    fn start(mut out: W, transcript: Transcript, origin: Duration) -> Result<Self, RecordError> {
        let signature = block::signature();
        out.write_all(&signature)?;
        let recorded_at = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let header = Header { recorded_at, server_time: origin, schema: transcript.schema.clone() };
        let header = header.to_json();
        if Header::from_json(&header).is_err() {
            return Err(RecordError::Unrecordable("its schema is too large, or nests too deep"));
        }
        let recorded = Recorded { bytes: signature.len() as u64, ..Recorded::default() };
        let (frames, opened, until_checkpoint) = Default::default();
        let mut writer =
            Self { out, transcript, origin, recorded, frames, opened, until_checkpoint };
        writer.write(Kind::Header, Duration::ZERO, &header)?;
        Ok(writer)
    }

    /// How long the open block can wait for another frame.
    fn patience(&self) -> Duration {
        self.opened.map_or(Duration::MAX, |(_, since)| BLOCK_SPAN.saturating_sub(since.elapsed()))
    }

    fn add(&mut self, take: &ReplayFrame) -> Written {
        let time = take.time.saturating_sub(self.origin).max(self.recorded.duration);
        let step = time - self.recorded.duration;
        if take.is_snapshot {
            self.write_frames()?;
        }
        let records = self.transcript.transcribe(take)?;
        // A paused server goes on sending.
        if !take.is_snapshot && step.is_zero() && records.is_empty() {
            return Ok(());
        }
        self.recorded.duration = time;
        self.recorded.frames = self.recorded.frames + 1;
        if take.is_snapshot {
            if let Some(outline) = &take.map {
                self.write(Kind::Map, time, &map::write(outline)?)?;
            }
            return self.write_state(Kind::Snapshot, &records);
        }

        self.frames.number(if self.opened.is_some() { nanos(step) } else { 0 });
        self.frames.run(&records);
        let (start, _) = *self.opened.get_or_insert_with(|| (time, Instant::now()));
        if self.frames.len() >= self.until_checkpoint {
            self.write_frames()?;
            self.write_state(Kind::Checkpoint, &self.transcript.state.records())?;
        } else if self.frames.len() >= BLOCK_BYTES
            || time - start >= BLOCK_SPAN
            || self.patience().is_zero()
        {
            self.write_frames()?;
        }
        Ok(())
    }

    fn write_state(&mut self, kind: Kind, records: &[u8]) -> Written {
        let due = records.len().saturating_mul(FRAMES_PER_CHECKPOINT);
        self.until_checkpoint = due.max(LEAST_BETWEEN_CHECKPOINTS);
        self.write(kind, self.recorded.duration, &single_frame(records))
    }

    fn write_frames(&mut self) -> Written {
        let Some((start, _)) = self.opened.take() else { return Ok(()) };
        let frames = std::mem::take(&mut self.frames);
        self.until_checkpoint = self.until_checkpoint.saturating_sub(frames.len() + BLOCK_COST);
        self.write(Kind::Frames, start, &frames)
    }

    fn write(&mut self, kind: Kind, start: Duration, content: &[u8]) -> Written {
        let block = block::pack(kind, (start, self.recorded.duration), content)?;
        self.out.write_all(&block)?;
        self.recorded.bytes += block.len() as u64;
        Ok(self.out.flush()?)
    }
}
