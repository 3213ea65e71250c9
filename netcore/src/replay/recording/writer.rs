//! The thread that writes the file. It makes the checkpoints too, so they cost the game nothing.

use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use netcore_runtime::endpoints::ReplayFrame;
use web_time::{Instant, SystemTime};

use super::Recorded;
use super::encoder::FrameEncoder;
use super::queue::{RecordingStatus, WriterMessage, queued_bytes};
use crate::replay::RecordError;
use crate::replay::format::block::nanos;
use crate::replay::format::block::{self, BlockKind};
use crate::replay::format::map;
use crate::replay::schema::Header;
use crate::stored::bytes::Output;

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

struct ReplayWriter<W> {
    out: W,
    encoder: FrameEncoder,
    /// The server's time at the first frame.
    origin: Duration,
    /// Its `duration` is the time of the last frame.
    recorded: Recorded,
    /// The frames that are not written yet.
    frames: Vec<u8>,
    /// When the first of `frames` came. `None` while there is none.
    opened: Option<BlockStart>,
    /// How many more bytes of frames make a checkpoint due.
    until_checkpoint: usize,
}

#[derive(Clone, Copy)]
struct BlockStart {
    game_time: Duration,
    real_time: Instant,
}

pub(super) fn run(
    out: impl Write,
    messages: &Receiver<WriterMessage>,
    status: &RecordingStatus,
) -> Result<Recorded, RecordError> {
    let Ok(WriterMessage::Begin(game)) = messages.recv() else { return Err(RecordError::NoFrames) };
    let Ok(WriterMessage::ReplayFrame(first)) = messages.recv() else {
        return Err(RecordError::NoFrames);
    };
    let mut writer = ReplayWriter::start(out, FrameEncoder::new(game), first.time)?;
    let mut message = Ok(WriterMessage::ReplayFrame(first));
    loop {
        match message {
            Ok(WriterMessage::ReplayFrame(frame)) => {
                writer.add(&frame)?;
                status.queued.fetch_sub(queued_bytes(&frame), Relaxed);
            }
            Err(RecvTimeoutError::Timeout) => writer.write_frames()?,
            _ => break,
        }
        message = messages.recv_timeout(writer.time_left_in_block());
    }
    writer.write_frames()?;
    writer.write(BlockKind::End, writer.recorded.duration, &[])?;
    Ok(Recorded { dropped_frames: status.dropped_frames.load(Relaxed), ..writer.recorded })
}

fn single_frame(records: &[u8]) -> Vec<u8> {
    let mut frame = vec![0];
    frame.run(records);
    frame
}

impl<W: Write> ReplayWriter<W> {
    fn start(mut out: W, encoder: FrameEncoder, origin: Duration) -> Result<Self, RecordError> {
        let signature = block::signature();
        out.write_all(&signature)?;
        let recorded_at = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let header = Header { recorded_at, server_time: origin, schema: encoder.schema.clone() };
        let header = header.to_json();
        if Header::from_json(&header).is_err() {
            return Err(RecordError::Unrecordable("its schema is too large, or nests too deep"));
        }
        let recorded = Recorded { bytes: signature.len() as u64, ..Recorded::default() };
        let mut writer = Self {
            out,
            encoder,
            origin,
            recorded,
            frames: Vec::new(),
            opened: None,
            until_checkpoint: 0,
        };
        writer.write(BlockKind::Header, Duration::ZERO, &header)?;
        Ok(writer)
    }

    /// How long the open block can wait for another frame.
    fn time_left_in_block(&self) -> Duration {
        self.opened
            .map_or(Duration::MAX, |start| BLOCK_SPAN.saturating_sub(start.real_time.elapsed()))
    }

    fn add(&mut self, frame: &ReplayFrame) -> Written {
        let time = frame.time.saturating_sub(self.origin).max(self.recorded.duration);
        let step = time - self.recorded.duration;
        if frame.is_snapshot {
            self.write_frames()?;
        }
        let records = self.encoder.encode(frame)?;
        // A paused server still sends, and its empty frames would only fill the file.
        if !frame.is_snapshot && step.is_zero() && records.is_empty() {
            return Ok(());
        }
        self.recorded.duration = time;
        self.recorded.frames += 1;
        if frame.is_snapshot {
            if let Some(outline) = &frame.map {
                self.write(BlockKind::Map, time, &map::write(outline)?)?;
            }
            return self.write_state(BlockKind::Snapshot, &records);
        }

        self.frames.number(if self.opened.is_some() { nanos(step) } else { 0 });
        self.frames.run(&records);
        let start = *self
            .opened
            .get_or_insert_with(|| BlockStart { game_time: time, real_time: Instant::now() });
        if self.frames.len() >= self.until_checkpoint {
            self.write_frames()?;
            self.write_state(BlockKind::Checkpoint, &self.encoder.state.records())?;
        } else if self.frames.len() >= BLOCK_BYTES
            || time - start.game_time >= BLOCK_SPAN
            || self.time_left_in_block().is_zero()
        {
            self.write_frames()?;
        }
        Ok(())
    }

    fn write_state(&mut self, kind: BlockKind, records: &[u8]) -> Written {
        let due = records.len().saturating_mul(FRAMES_PER_CHECKPOINT);
        self.until_checkpoint = due.max(LEAST_BETWEEN_CHECKPOINTS);
        self.write(kind, self.recorded.duration, &single_frame(records))
    }

    fn write_frames(&mut self) -> Written {
        debug_assert_eq!(self.opened.is_none(), self.frames.is_empty(), "an open block has frames");
        let Some(start) = self.opened.take() else { return Ok(()) };
        let frames = std::mem::take(&mut self.frames);
        self.until_checkpoint = self.until_checkpoint.saturating_sub(frames.len() + BLOCK_COST);
        self.write(BlockKind::Frames, start.game_time, &frames)
    }

    fn write(&mut self, kind: BlockKind, start: Duration, content: &[u8]) -> Written {
        let block = block::pack(kind, start, self.recorded.duration, content)?;
        tracing::trace!(?kind, ?start, bytes = block.len(), "writing a replay block");
        self.out.write_all(&block)?;
        self.recorded.bytes += block.len() as u64;
        Ok(self.out.flush()?)
    }
}
