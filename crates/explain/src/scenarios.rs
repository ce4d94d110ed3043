//! The bundled programs.

use crate::Program;

/// A script that shows one idea, and the collectors that show it best.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Scenario {
    /// The name that users choose it by.
    pub name: &'static str,
    /// One line on what it shows.
    pub summary: &'static str,
    /// The collectors to run it on, as `--collector` takes them.
    pub collectors: &'static [&'static str],
    /// The script.
    pub text: &'static str,
}

impl Scenario {
    /// The script, ready to be recorded.
    pub fn program(&self) -> Program {
        let title = format!("{}: {}", self.name, self.summary);
        Program::script(&title, self.text).expect("the bundled scripts are sound")
    }
}

macro_rules! scenario {
    ($name:literal, $summary:literal, $collectors:expr) => {
        Scenario {
            name: $name,
            summary: $summary,
            collectors: &$collectors,
            text: include_str!(concat!("../scenarios/", $name, ".txt")),
        }
    };
}

/// Every bundled scenario. The first is the one that `gclab explain` shows by default.
pub const SCENARIOS: &[Scenario] = &[
    scenario!("dead-cycle", "what no root leads to is garbage", ["mark-sweep", "semispace"]),
    scenario!(
        "fragmentation",
        "enough free memory, but in pieces",
        ["mark-sweep", "parallel-young"]
    ),
    scenario!("old-to-young", "why a young collection needs a remembered set", ["parallel-young"]),
    scenario!(
        "promotion",
        "survivors grow old",
        ["parallel-young", "parallel-young:promotion-age=0"]
    ),
    scenario!("weak-reference", "a reference that keeps nothing alive", ["mark-sweep"]),
    scenario!(
        "lost-object",
        "hiding an object from a concurrent marking",
        ["concurrent", "concurrent:barrier=off"]
    ),
];
