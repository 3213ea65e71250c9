//! How long ticks took.

use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};

use crate::Result;

#[derive(Default)]
pub(super) struct Timings {
    /// By the clock, so waits for a lock or for a core count.
    ticks: Vec<Duration>,
    game_thread: Duration,
    process: Duration,
    clock: Duration,
}

impl Timings {
    pub(super) fn during(&mut self, phase: impl FnOnce(&mut Self)) -> Result {
        let clock = Instant::now();
        let process = ProcessTime::try_now()?;
        phase(self);
        self.process += process.try_elapsed()?;
        self.clock += clock.elapsed();
        self.ticks.sort();
        Ok(())
    }

    pub(super) fn tick(&mut self, tick: impl FnOnce()) {
        let clock = Instant::now();
        let thread = ThreadTime::now();
        tick();
        self.game_thread += thread.elapsed();
        self.ticks.push(clock.elapsed());
    }

    fn rows(&self) -> [(&'static str, f64); 5] {
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        let mean = |total| ms(total) / self.ticks.len() as f64;
        let at = |percent| self.ticks.get(self.ticks.len() * percent / 100).map_or(0.0, |&t| ms(t));
        [
            ("Tick, mean (ms)", mean(self.ticks.iter().sum())),
            ("Tick, median (ms)", at(50)),
            ("Tick, 99th percentile (ms)", at(99)),
            ("Tick, CPU time (ms)", mean(self.game_thread)),
            ("Whole process (% of a core)", 100.0 * self.process.div_duration_f64(self.clock)),
        ]
    }

    pub(super) fn table(calm: &Self, besieged: &Self) -> String {
        let rows =
            calm.rows().into_iter().zip(besieged.rows()).map(|((name, calm), (_, siege))| {
                format!("| {name} | {calm:.2} | {siege:.2} | {:.2} |\n", siege / calm)
            });
        format!("| | Calm | Siege | Ratio |\n|---|--:|--:|--:|\n{}", rows.collect::<String>())
    }
}
