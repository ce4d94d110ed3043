//! What a process measured, and the lines of `key=value` fields in which it says so.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use serde::{Serialize, Serializer};

use crate::residency::Residency;
use crate::steps::Steps;

/// One timed run of a workload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Repeat {
    #[serde(serialize_with = "hexadecimal")]
    pub checksum: u64,
    pub wall_ms: f64,
    pub cpu_ms: f64,
    pub pause_ms: f64,
    pub max_pause_ms: f64,
    /// Since the process started.
    pub peak_rss_kib: u64,
    pub residency: Residency,
    /// Only gclab gives this.
    pub p99_pause_ms: Option<f64>,
    pub steps: Option<Steps>,
}

fn hexadecimal<S: Serializer>(checksum: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{checksum:016x}"))
}

/// The value of `key=value` in `text`.
pub fn field<T: FromStr>(text: &str, key: &str) -> Result<T> {
    let value = text.split_whitespace().find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
    value.and_then(|value| value.parse().ok()).with_context(|| format!("no {key} in {text:?}"))
}

impl Repeat {
    /// Reads a line that gives its own pauses.
    pub fn parse(line: &str) -> Result<Repeat> {
        Repeat::with_pauses(line, field(line, "pause_ms")?, field(line, "max_pause_ms")?)
    }

    /// Reads a line whose pauses were measured elsewhere.
    pub fn with_pauses(line: &str, pause_ms: f64, max_pause_ms: f64) -> Result<Repeat> {
        Ok(Repeat {
            checksum: u64::from_str_radix(&field::<String>(line, "checksum")?, 16)?,
            wall_ms: field(line, "wall_ms")?,
            cpu_ms: field(line, "cpu_ms")?,
            pause_ms,
            max_pause_ms,
            peak_rss_kib: field(line, "peak_rss_kib")?,
            residency: Residency::parse(line)?,
            p99_pause_ms: field(line, "p99_pause_ms").ok(),
            steps: Steps::parse(line)?,
        })
    }
}

impl fmt::Display for Repeat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Repeat { checksum, wall_ms, cpu_ms, pause_ms, max_pause_ms, peak_rss_kib, .. } = self;
        write!(
            f,
            "checksum={checksum:016x} wall_ms={wall_ms} cpu_ms={cpu_ms} pause_ms={pause_ms} \
             max_pause_ms={max_pause_ms} peak_rss_kib={peak_rss_kib} {}",
            self.residency
        )?;
        self.p99_pause_ms.map_or(Ok(()), |p99| write!(f, " p99_pause_ms={p99}"))
    }
}

/// How a process ended.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Finished(Vec<Repeat>),
    OutOfMemory,
    TimedOut,
    Crashed(String),
}

impl Outcome {
    pub fn repeats(&self) -> &[Repeat] {
        if let Outcome::Finished(repeats) = self { repeats } else { &[] }
    }

    /// The repeat with the least `cost`, and the peak memory of the whole process.
    pub fn best(&self, cost: impl Fn(&Repeat) -> f64) -> Option<Repeat> {
        let best = self.repeats().iter().min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        let peak_rss_kib = self.repeats().iter().map(|repeat| repeat.peak_rss_kib).max()?;
        Some(Repeat { peak_rss_kib, ..*best })
    }

    /// What a table shows in place of the figures, if there are none.
    pub fn failure(&self) -> Option<&'static str> {
        match self {
            Outcome::Finished(_) => None,
            Outcome::OutOfMemory => Some("out of memory"),
            Outcome::TimedOut => Some("timed out"),
            Outcome::Crashed(_) => Some("crashed"),
        }
    }

    /// Fails unless every checksum is the `agreed` one. The first that is seen sets it.
    pub fn check(&self, agreed: &mut Option<u64>) -> Result<()> {
        for &Repeat { checksum, .. } in self.repeats() {
            let expected = *agreed.get_or_insert(checksum);
            if checksum != expected {
                bail!("checksum {checksum:016x} differs from {expected:016x} of the earlier runs");
            }
        }
        Ok(())
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.best(|repeat| repeat.wall_ms)) {
            (Outcome::Crashed(why), _) => write!(f, "crashed: {why}"),
            (_, Some(best)) => write!(f, "{:.0} ms, paused {:.0}", best.wall_ms, best.pause_ms),
            _ => f.write_str(self.failure().unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repeat(checksum: u64, wall_ms: f64, peak_rss_kib: u64) -> Repeat {
        Repeat {
            checksum,
            wall_ms,
            cpu_ms: 9.5,
            pause_ms: 2.5,
            max_pause_ms: 0.5,
            peak_rss_kib,
            p99_pause_ms: Some(0.25),
            ..Repeat::default()
        }
    }

    #[test]
    fn a_printed_repeat_reads_back() {
        let repeat = repeat(u64::MAX - 1, 12.25, 4096);
        assert_eq!(Repeat::parse(&repeat.to_string()).unwrap(), repeat);
    }

    #[test]
    fn a_field_needs_its_whole_key_and_a_valid_value() {
        assert!(field::<f64>("max_pause_ms=1 pause_ms_x=2", "pause_ms").is_err());
        assert!(field::<f64>("pause_ms=1,5", "pause_ms").is_err());
    }

    #[test]
    fn the_best_repeat_has_the_peak_memory_of_the_process() {
        let outcome = Outcome::Finished(vec![repeat(1, 5.0, 10), repeat(1, 7.0, 30)]);
        assert_eq!(outcome.best(|repeat| repeat.wall_ms), Some(repeat(1, 5.0, 30)));
    }

    #[test]
    fn a_different_checksum_is_an_error() {
        let mut agreed = None;
        assert!(Outcome::Finished(vec![repeat(1, 5.0, 10)]).check(&mut agreed).is_ok());
        assert!(Outcome::TimedOut.check(&mut agreed).is_ok());
        assert!(Outcome::Finished(vec![repeat(2, 5.0, 10)]).check(&mut agreed).is_err());
    }
}
