//! The named checks.

use gclab::Feature::{
    self, Concurrency, Cycles, Generations, Reclaiming, Resizing, Threads, WeakReferences,
};

use crate::scenarios::{
    Scenario, barriers, exhaustion, extremes, figures, interleaving, threads, tracing, weak,
};
use crate::watchdog::Stack;

/// One thing that a collector must get right.
#[derive(Debug)]
pub struct Check {
    /// The name that users choose it by.
    pub name: &'static str,
    /// What must hold.
    pub summary: &'static str,
    /// It is skipped unless the collector declares all of these.
    pub needs: &'static [Feature],
    pub(crate) body: Body,
}

#[derive(Debug)]
pub(crate) enum Body {
    Script(&'static str),
    RandomScripts,
    Scenarios(Stack, &'static [Scenario]),
}

impl Check {
    /// The check with this name.
    pub fn named(name: &str) -> Option<&'static Check> {
        CHECKS.iter().find(|check| check.name == name)
    }
}

macro_rules! script {
    ($name:literal, $needs:expr, $summary:literal) => {
        Check {
            name: $name,
            summary: $summary,
            needs: $needs,
            body: Body::Script(include_str!(concat!("../scripts/", $name, ".txt"))),
        }
    };
}

const fn scenarios(
    name: &'static str,
    needs: &'static [Feature],
    summary: &'static str,
    scenarios: &'static [Scenario],
) -> Check {
    Check { name, summary, needs, body: Body::Scenarios(Stack::Large, scenarios) }
}

const WEAK: &[Feature] = &[Reclaiming, Cycles, WeakReferences];
const THREADS: &[Feature] = &[Reclaiming, Threads];

/// Every check, simplest first, so that the first to fail is the best clue.
pub static CHECKS: &[Check] = &[
    script!("allocation", &[], "new objects do not overlap"),
    script!("roots", &[], "every kind of root keeps its object"),
    script!("fields", &[], "every field and element keeps its object"),
    script!("sharing", &[], "an object that is reached twice stays one object"),
    script!("data", &[], "numbers and bytes are kept, and never traced"),
    script!("large-objects", &[], "objects of more than 8 KiB work like the rest"),
    script!("reclaiming", &[Reclaiming], "a full collection frees garbage"),
    script!("reuse", &[Reclaiming], "freed memory is used again"),
    script!("cycles", &[Reclaiming, Cycles], "dead cycles are freed"),
    script!("old-to-young", &[], "an old object keeps a new one"),
    script!("weak-references", &[WeakReferences], "they follow their targets, or are cleared"),
    script!("ephemerons", &[WeakReferences], "a value lives as long as its key"),
    Check {
        name: "random-programs",
        summary: "seeded programs agree with a model heap",
        needs: &[],
        body: Body::RandomScripts,
    },
    scenarios("barriers", &[Reclaiming], "every way of storing keeps a new object", barriers::ALL),
    scenarios(
        "generations",
        &[Reclaiming, Generations],
        "a full nursery is collected, and its garbage freed",
        &[barriers::young_garbage],
    ),
    scenarios(
        "interleaving",
        &[Reclaiming, Concurrency],
        "no store between two steps of a cycle hides an object",
        interleaving::STORES,
    ),
    scenarios(
        "weak-interleaving",
        &[Reclaiming, WeakReferences, Concurrency],
        "a weak read in mid-cycle keeps its target, and nothing else does",
        interleaving::WEAK,
    ),
    scenarios("timing", &[Reclaiming], "the phases add up to the pause", figures::TIMING),
    scenarios(
        "counters",
        &[Reclaiming],
        "figures do not drift on a steady heap",
        &[figures::steady],
    ),
    scenarios("absurd-sizes", &[], "lengths that overflow are errors", &[exhaustion::absurd_sizes]),
    scenarios(
        "out-of-memory",
        &[Reclaiming],
        "it comes only with a full heap, and does no harm",
        exhaustion::OUT_OF_MEMORY,
    ),
    scenarios(
        "fragmentation",
        &[Reclaiming],
        "a large request takes only a few collections",
        &[exhaustion::fragmentation],
    ),
    scenarios(
        "crowded-heap",
        &[Reclaiming],
        "new objects all survive in a heap that is 95% full",
        &[exhaustion::crowded_heap],
    ),
    scenarios(
        "resizing",
        &[Reclaiming, Resizing],
        "growing and shrinking lose nothing",
        &[exhaustion::resizing],
    ),
    scenarios("extremes", &[], "sizes, workers and options work at their limits", extremes::ALL),
    scenarios(
        "workers",
        &[Reclaiming],
        "tiny collections end, with 1 to 16 workers",
        &[tracing::tiny_collections],
    ),
    scenarios(
        "weak-tables",
        WEAK,
        "weak reads, chains of ephemerons and hashes work",
        weak::TABLES,
    ),
    scenarios("finalization", WEAK, "dead objects are queued once, and whole", weak::FINALIZATION),
    scenarios("threads", THREADS, "threads keep their data while others collect", threads::RUNNING),
    scenarios("safepoints", THREADS, "threads may block, come, go and panic", threads::STOPPING),
    Check {
        name: "deep-chains",
        summary: "a chain of five million needs no deep stack",
        needs: &[],
        body: Body::Scenarios(Stack::Small, &[tracing::deep_chains]),
    },
];
