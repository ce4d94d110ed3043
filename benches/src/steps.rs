//! What a program feels: the time of each of its steps, measured the same way in every contender.
//!
//! A contender reads the clock before each step, and prints the start and the length of those that
//! took over 2 microseconds. All the figures come from that list.

use std::fmt;
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use gclab::timing::Timeline;
use serde::Serialize;

use crate::outcome::field;
use crate::run_queue::RunQueueClock;

/// The environment variable that asks a contender to time its steps.
pub const SWITCH: &str = "TIME_STEPS";
const SLOW: Duration = Duration::from_micros(2);
/// A shorter step has lost next to no time to another thread.
const CONTEXT_SWITCH: Duration = Duration::from_micros(20);
const WINDOW: Duration = Duration::from_millis(10);

/// gclab's counterpart of `Steps.java` and `steps.h`. It displays as the fields of a repeat's line.
pub struct StepClock {
    begun: u64,
    first: Instant,
    last: Instant,
    slow: Vec<Range<Duration>>,
    /// If it is asked for: the longest step, less its waits for a core.
    unpreempted: Option<(RunQueueClock, Duration)>,
}

impl StepClock {
    pub fn new() -> StepClock {
        // Filled first, so that no step waits for a page of it.
        let mut slow = vec![SLOW..SLOW; 1 << 18];
        slow.clear();
        StepClock { begun: 0, first: Instant::now(), last: Instant::now(), slow, unpreempted: None }
    }

    /// Also finds out how much of a long step was spent waiting for a core. That takes time itself.
    pub fn with_preemption(self) -> Result<StepClock> {
        Ok(StepClock { unpreempted: Some((RunQueueClock::of_this_thread()?, SLOW)), ..self })
    }

    /// Ends the last step, if there was one, and begins the next.
    pub fn next_step(&mut self) {
        let mut now = Instant::now();
        let length = now - self.last;
        if self.begun == 0 {
            self.first = now;
        } else if length > SLOW {
            self.slow.push(self.last - self.first..now - self.first);
        }
        if (length > CONTEXT_SWITCH || self.begun == 0)
            && let Some((clock, longest)) = &mut self.unpreempted
        {
            let running = length.saturating_sub(clock.take_wait());
            *longest = if self.begun == 0 { SLOW } else { running.max(*longest) };
            now = Instant::now();
        }
        (self.begun, self.last) = (self.begun + 1, now);
    }
}

impl fmt::Display for StepClock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (steps, length) = (self.begun.saturating_sub(1), (self.last - self.first).as_nanos());
        if let Some((_, longest)) = &self.unpreempted {
            write!(f, " unpreempted_ns={}", longest.as_nanos())?;
        }
        write!(f, " steps={steps} steps_ns={length} slow_steps=")?;
        self.slow.iter().try_for_each(|step| {
            write!(f, "{}+{},", step.start.as_nanos(), (step.end - step.start).as_nanos())
        })
    }
}

/// The figures of one repeat's steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Steps {
    /// Neither of these is given as less than 2.
    pub p9999_us: f64,
    pub max_us: f64,
    /// The longest step when waits for a core are left out, if those were measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unpreempted_max_us: Option<f64>,
    /// The least share of any 10 ms that was not spent in slow steps.
    pub utilisation: f64,
}

impl Steps {
    /// Reads a repeat's line, if it has steps.
    pub fn parse(line: &str) -> Result<Option<Steps>> {
        let Ok(count) = field::<usize>(line, "steps") else { return Ok(None) };
        let step = |text: &str| {
            let (start, length) = text.split_once('+')?;
            let [start, length] = [start, length].map(|ns| ns.parse().map(Duration::from_nanos));
            Some(start.clone().ok()?..start.ok()? + length.ok()?)
        };
        let slow: Option<Vec<_>> =
            field::<String>(line, "slow_steps")?.split_terminator(',').map(step).collect();
        let slow = slow.context("cannot read the slow steps")?;

        let mut lengths: Vec<_> = slow.iter().map(|step| step.end - step.start).collect();
        lengths.sort_by(|a, b| b.cmp(a));
        let micros = |rank: usize| lengths.get(rank).unwrap_or(&SLOW).as_nanos() as f64 / 1e3;
        let run = Duration::from_nanos(field(line, "steps_ns")?);
        let utilisation =
            Timeline::new(Duration::ZERO..run, slow).minimum_utilisation(WINDOW.min(run));
        Ok(Some(Steps {
            p9999_us: micros(count / 10_000),
            max_us: micros(0),
            unpreempted_max_us: field::<f64>(line, "unpreempted_ns").ok().map(|ns| ns / 1e3),
            utilisation: utilisation.context("no step was timed")?,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_come_from_the_slow_steps() {
        let line =
            "steps=20000 steps_ns=50000000 slow_steps=0+3000,20000000+4000000,26000000+1000000,";
        let expected =
            Steps { p9999_us: 3.0, max_us: 4000.0, utilisation: 0.5, ..Steps::default() };
        assert_eq!(Steps::parse(line).unwrap(), Some(expected));
        assert_eq!(Steps::parse("checksum=1").unwrap(), None);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn what_the_clock_prints_reads_back() {
        let mut clock = StepClock::new().with_preemption().unwrap();
        clock.next_step();
        std::thread::sleep(Duration::from_millis(1));
        clock.next_step();
        let steps = Steps::parse(&clock.to_string()).unwrap().unwrap();
        assert!(steps.max_us >= 1000.0 && steps.utilisation < 1.0, "{steps:?}");
        assert!((900.0..=steps.max_us).contains(&steps.unpreempted_max_us.unwrap()), "{steps:?}");
    }
}
