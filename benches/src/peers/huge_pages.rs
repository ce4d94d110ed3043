//! Which contenders got no transparent huge pages, and the kernel's setting that would give them.

use std::fs;

use serde::Serialize;

use super::results::Results;
use crate::outcome::Outcome;
use crate::residency::Pages;

const DIRECTORY: &str = "/sys/kernel/mm/transparent_hugepage";
/// A process with less memory than a few huge pages may well have no aligned room for one.
const LEAST_RESIDENT_KIB: u64 = 8 * 1024;

/// The kernel's settings, each named as its file is.
#[derive(Default, Serialize)]
pub struct KernelSettings {
    /// For anonymous memory.
    enabled: Option<String>,
    /// For shared memory.
    shmem_enabled: Option<String>,
}

impl KernelSettings {
    pub fn read() -> KernelSettings {
        let read = |file| chosen(&fs::read_to_string(format!("{DIRECTORY}/{file}")).ok()?);
        KernelSettings { enabled: read("enabled"), shmem_enabled: read("shmem_enabled") }
    }
}

/// The kernel lists a setting's values, with brackets around the one in force.
fn chosen(values: &str) -> Option<String> {
    Some(values.split_once('[')?.1.split_once(']')?.0.into())
}

/// A sentence for each contender that had a kind of memory, and never a huge page of it.
pub fn shortfalls(results: &Results) -> Vec<String> {
    let KernelSettings { enabled, shmem_enabled } = &results.transparent_hugepage;
    let mut notes = Vec::new();
    for column in results.columns() {
        let trials = results.entries(column).flat_map(|entry| entry.trials());
        let repeats = trials.flat_map(|trial| &trial.rounds).flat_map(Outcome::repeats);
        let (anonymous, shared): (Vec<_>, Vec<_>) =
            repeats.map(|repeat| (repeat.residency.anonymous, repeat.residency.shared)).unzip();
        let kinds = [
            ("anonymous", anonymous, remedy("enabled", enabled.as_deref(), "madvise")),
            ("shared", shared, remedy("shmem_enabled", shmem_enabled.as_deref(), "advise")),
        ];
        for (kind, pages, remedy) in kinds {
            if went_without(&pages) {
                let name = results.contenders[column].name;
                notes.push(format!("{name} got no huge pages for its {kind} memory. {remedy}"));
            }
        }
    }
    notes
}

fn went_without(repeats: &[Pages]) -> bool {
    repeats.iter().any(|pages| pages.resident_kib >= LEAST_RESIDENT_KIB)
        && repeats.iter().all(|pages| pages.huge_kib == 0)
}

/// `on_request` is the setting's value that gives huge pages to a program that asks for them.
fn remedy(file: &str, value: Option<&str>, on_request: &str) -> String {
    let Some(value) = value else { return format!("This kernel has no {DIRECTORY}/{file}.") };
    let advice = match value {
        "never" | "deny" => format!("`{on_request}` would give them to a program that asks"),
        _ if value == on_request => {
            "`always` would give them to a program that does not ask".into()
        }
        _ => "that allows them".into(),
    };
    format!("{DIRECTORY}/{file} is `{value}`; {advice}.")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::Repeat;
    use crate::peers::fixture::{G1, results};
    use crate::residency::Residency;

    fn notes(shared: Pages) -> Vec<String> {
        let mut results = results(&[("splay", [1.0; 3])]);
        results.transparent_hugepage.shmem_enabled = chosen("always advise [never] deny\n");
        let residency = Residency { shared, ..Residency::default() };
        results.rows[0].entries[G1].common_heap.rounds =
            vec![Outcome::Finished(vec![Repeat { residency, ..Repeat::default() }])];
        shortfalls(&results)
    }

    #[test]
    fn a_shared_heap_without_huge_pages_names_the_setting() {
        let expected = "G1 got no huge pages for its shared memory. \
                        /sys/kernel/mm/transparent_hugepage/shmem_enabled is `never`; \
                        `advise` would give them to a program that asks.";
        assert_eq!(notes(Pages { resident_kib: 65536, huge_kib: 0 }), [expected]);
    }

    #[test]
    fn the_measurement_decides_and_not_the_setting() {
        assert!(notes(Pages { resident_kib: 65536, huge_kib: 2048 }).is_empty());
        assert!(notes(Pages { resident_kib: 64, huge_kib: 0 }).is_empty());
    }
}
