//! The figures that a repeat gives.

use crate::outcome::Repeat;

#[derive(Clone, Copy, PartialEq)]
pub enum Metric {
    Wall,
    Cpu,
    Pause,
    LongestPause,
    Resident,
    AnonymousHuge,
    SharedHuge,
    HugeShare,
    PauseP99,
    StepP9999,
    LongestStep,
    Utilisation,
}

impl Metric {
    pub const USUAL: [Metric; 5] =
        [Metric::Wall, Metric::Cpu, Metric::Pause, Metric::LongestPause, Metric::Resident];

    pub fn is_pause(self) -> bool {
        matches!(self, Metric::Pause | Metric::LongestPause | Metric::PauseP99)
    }

    /// Its title without the unit.
    pub fn name(self) -> &'static str {
        self.title().split_once(", ").map_or(self.title(), |(name, _)| name)
    }

    pub fn title(self) -> &'static str {
        match self {
            Metric::Wall => "Wall time, ms",
            Metric::Cpu => "CPU time, ms",
            Metric::Pause => "Total pause, ms",
            Metric::LongestPause => "Longest pause, ms",
            Metric::Resident => "Peak resident, MiB",
            Metric::AnonymousHuge => "Anonymous huge pages, MiB",
            Metric::SharedHuge => "Shared huge pages, MiB",
            Metric::HugeShare => "Share of memory in huge pages",
            Metric::PauseP99 => "Pause p99, ms",
            Metric::StepP9999 => "Step p99.99, µs",
            Metric::LongestStep => "Longest step, µs",
            Metric::Utilisation => "Minimum utilisation at 10 ms, %",
        }
    }

    pub fn of(self, repeat: Repeat) -> Option<f64> {
        Some(match self {
            Metric::Wall => repeat.wall_ms,
            Metric::Cpu => repeat.cpu_ms,
            Metric::Pause => repeat.pause_ms,
            Metric::LongestPause => repeat.max_pause_ms,
            Metric::Resident => repeat.peak_rss_kib as f64 / 1024.0,
            Metric::AnonymousHuge => repeat.residency.anonymous.huge_kib as f64 / 1024.0,
            Metric::SharedHuge => repeat.residency.shared.huge_kib as f64 / 1024.0,
            Metric::HugeShare => repeat.residency.huge_share()?,
            Metric::PauseP99 => repeat.p99_pause_ms?,
            Metric::StepP9999 => repeat.steps?.p9999_us,
            Metric::LongestStep => repeat.steps?.max_us,
            Metric::Utilisation => 100.0 * repeat.steps?.utilisation,
        })
    }
}
