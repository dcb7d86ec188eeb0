//! Time limits, and the time that counts towards them.

use std::{
    num::NonZero,
    sync::LazyLock,
    time::{Duration, Instant},
};

/// How often a bot that has not answered yet is looked at.
pub(super) const TICK: Duration = Duration::from_millis(25);
/// Under [`Clock::ExcludingLoad`] a bot still times out when the wall clock passes both this many
/// limits and [`LEAST_CUTOFF`]. Otherwise one that lowers its own priority could stall a run.
const CUTOFF_FACTOR: u32 = 30;
const LEAST_CUTOFF: Duration = Duration::from_secs(60);

static CORES: LazyLock<u32> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get) as u32);

/// What counts towards a time limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    /// All the time that passes, as in the official engine.
    #[default]
    Wall,
    /// The time that the bot would have taken on an idle machine: its processes' computing and
    /// sleeping count, and their waiting for a core does not.
    ExcludingLoad,
}

/// How long a child process may take. `None` is no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// For its name.
    pub start: Option<Duration>,
    /// For a turn's commands, from when the turn has been sent.
    pub turn: Option<Duration>,
    /// For taking in a message.
    pub send: Option<Duration>,
    /// What counts towards them.
    pub clock: Clock,
}

impl Limits {
    /// No limits.
    pub const NONE: Self = Self { start: None, turn: None, send: None, clock: Clock::Wall };

    /// The official limits with another for a turn. The rest grow with it, and never shrink.
    pub fn with_turn(turn: Duration) -> Self {
        let at_least = |seconds| Some(turn.max(Duration::from_secs(seconds)));
        Self { start: at_least(30), turn: Some(turn), send: at_least(2), clock: Clock::Wall }
    }

    /// The same limits on [`Clock::ExcludingLoad`].
    pub fn excluding_load(self) -> Self {
        Self { clock: Clock::ExcludingLoad, ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::with_turn(Duration::from_secs(2))
    }
}

/// What all the processes of one bot are doing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ProcessActivity {
    /// The CPU time that they have used since they started.
    pub cpu: Duration,
    /// Their threads that are on a core or waiting for one.
    pub runnable: u32,
}

/// Measures one wait for a bot against one limit.
pub(super) struct Stopwatch {
    limit: Option<Duration>,
    clock: Clock,
    started: Instant,
    updated: Instant,
    charged: Duration,
    /// [`ProcessActivity::cpu`] at the last update. A bot that answers within a tick is never sampled.
    cpu: Option<Duration>,
}

impl Stopwatch {
    pub fn start(limit: Option<Duration>, clock: Clock) -> Self {
        let now = Instant::now();
        Self { limit, clock, started: now, updated: now, charged: Duration::ZERO, cpu: None }
    }

    pub fn wall_time(&self) -> Duration {
        self.started.elapsed()
    }

    /// When [`Self::update`] is next due.
    pub fn next_update(&self) -> Instant {
        let left = self.limit.map_or(TICK, |limit| limit.saturating_sub(self.charged));
        self.updated + left.clamp(Duration::from_millis(1), TICK)
    }

    /// Charges the time up to `now`.
    pub fn update(&mut self, now: Instant, sample: impl FnOnce() -> ProcessActivity) {
        let (wall, interval) = (now - self.started, now - self.updated);
        let is_cut_off =
            |limit: Duration| wall > limit.saturating_mul(CUTOFF_FACTOR).max(LEAST_CUTOFF);
        self.updated = now;
        if self.clock == Clock::Wall || self.limit.is_none_or(is_cut_off) {
            self.charged = wall;
            return;
        }
        let ProcessActivity { cpu, runnable } = sample();
        let used = cpu.saturating_sub(self.cpu.replace(cpu).unwrap_or(cpu));
        // Threads that run side by side take the time of one. The bound is for a process that
        // joins the sample with CPU time from earlier turns.
        let computing = (used / runnable.clamp(1, *CORES)).min(interval + TICK);
        // One sample stands for the interval, unless this thread was itself kept from running.
        let sleeping = if runnable == 0 { interval.min(2 * TICK) } else { Duration::ZERO };
        self.charged += computing + sleeping;
    }

    /// The limit, if it had been passed at the last update.
    pub fn exceeded(&self) -> Option<Duration> {
        self.limit.filter(|&limit| self.charged.min(self.updated - self.started) > limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds until a limit of two is passed by a bot that gets `share` of a core.
    fn seconds_allowed(clock: Clock, share: f64, runnable: impl Fn(u32) -> u32) -> f64 {
        let mut watch = Stopwatch::start(Some(Duration::from_secs(2)), clock);
        let passed = (1..).find(|&tick| {
            let activity =
                ProcessActivity { cpu: (TICK * tick).mul_f64(share), runnable: runnable(tick) };
            watch.update(watch.started + TICK * tick, || activity);
            watch.exceeded().is_some()
        });
        (TICK * passed.unwrap()).as_secs_f64()
    }

    #[test]
    fn only_waiting_for_a_core_is_free() {
        let fair = Clock::ExcludingLoad;
        for (case, seconds, expected) in [
            ("the official clock", seconds_allowed(Clock::Wall, 0.25, |_| 1), 2.0),
            ("computing alone", seconds_allowed(fair, 1.0, |_| 1), 2.0),
            ("sleeping", seconds_allowed(fair, 0.0, |_| 0), 2.0),
            ("each by turns", seconds_allowed(fair, 0.5, |tick| tick % 2), 2.0),
            ("every core", seconds_allowed(fair, f64::from(*CORES), |_| 4 * *CORES), 2.0),
            ("a quarter of a core", seconds_allowed(fair, 0.25, |_| 1), 8.0),
            ("never on a core", seconds_allowed(fair, 0.0, |_| 1), 60.0),
        ] {
            assert!((expected..expected + 0.1).contains(&seconds), "{case}: {seconds}");
        }
    }
}
