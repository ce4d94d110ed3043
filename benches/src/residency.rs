//! How much of a process's memory the kernel has put in transparent huge pages.

use std::{fmt, fs};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::outcome::field;

/// The memory that is resident as a repeat ends. Mapped files, such as the program, are left out.
///
/// This is gclab's counterpart of `Residency.java` and `residency.h`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Residency {
    pub anonymous: Pages,
    /// ZGC keeps its heap here.
    pub shared: Pages,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Pages {
    pub resident_kib: u64,
    /// The part of that which is in huge pages.
    pub huge_kib: u64,
}

impl Residency {
    pub fn of_this_process() -> Result<Residency> {
        let read = |path| fs::read_to_string(path).with_context(|| format!("cannot read {path}"));
        Residency::from_kernel(&(read("/proc/self/status")? + &read("/proc/self/smaps_rollup")?))
    }

    fn from_kernel(report: &str) -> Result<Residency> {
        let kib = |key| {
            let value = report.split_whitespace().skip_while(|&word| word != key).nth(1);
            let value = value.and_then(|kib| kib.parse().ok());
            value.with_context(|| format!("the kernel does not report {key}"))
        };
        Ok(Residency {
            anonymous: Pages { resident_kib: kib("RssAnon:")?, huge_kib: kib("AnonHugePages:")? },
            shared: Pages { resident_kib: kib("RssShmem:")?, huge_kib: kib("ShmemPmdMapped:")? },
        })
    }

    /// Reads a repeat's line.
    pub fn parse(line: &str) -> Result<Residency> {
        let pages = |kind| -> Result<Pages> {
            Ok(Pages {
                resident_kib: field(line, &format!("{kind}_kib"))?,
                huge_kib: field(line, &format!("{kind}_huge_kib"))?,
            })
        };
        Ok(Residency { anonymous: pages("anonymous")?, shared: pages("shared")? })
    }

    /// The fraction of both kinds of memory that is in huge pages.
    pub fn huge_share(self) -> Option<f64> {
        let resident = self.anonymous.resident_kib + self.shared.resident_kib;
        let huge = self.anonymous.huge_kib + self.shared.huge_kib;
        (resident > 0).then(|| huge as f64 / resident as f64)
    }
}

impl fmt::Display for Residency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Residency { anonymous, shared } = self;
        write!(
            f,
            "anonymous_kib={} anonymous_huge_kib={} shared_kib={} shared_huge_kib={}",
            anonymous.resident_kib, anonymous.huge_kib, shared.resident_kib, shared.huge_kib
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_memory_are_read_from_the_kernel_and_from_a_line() {
        let report = "RssAnon:\t 4096 kB\nRssFile:\t 9 kB\nRssShmem:\t 12288 kB\n\
                      AnonHugePages:  2048 kB\nShmemPmdMapped:  10240 kB\nFilePmdMapped: 7 kB\n";
        let residency = Residency::from_kernel(report).unwrap();
        assert_eq!(residency.shared, Pages { resident_kib: 12288, huge_kib: 10240 });
        assert_eq!(residency.huge_share(), Some(0.75));
        assert_eq!(Residency::parse(&residency.to_string()).unwrap(), residency);
    }

    #[test]
    fn a_figure_that_the_kernel_omits_is_not_taken_for_zero() {
        assert!(Residency::from_kernel("RssAnon: 4 kB\nRssShmem: 0 kB\n").is_err());
    }
}
