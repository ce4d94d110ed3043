//! Running checks on a collector.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use gclab::{BuildError, ByteSize, CollectorSpec, Feature};

use crate::checks::Body;
use crate::fixtures::ONLY_SHARE;
use crate::scenarios::Scenario;
use crate::script::{Interpreter, Script, Settings};
use crate::shrink::shrink;
use crate::subject::Subject;
use crate::watchdog::{self, Stack};
use crate::{CHECKS, Check, Fault, FaultKind, Report, Status, Verdict, random};

/// A whole scenario may take this many times as long as one step of a script.
const STEPS_PER_SCENARIO: u32 = 24;

/// The heaps that each check's own script runs on.
const HEAPS: [Settings; 3] = [
    Settings::DEFAULT,
    Settings { verify: false, ..Settings::DEFAULT },
    Settings { heap: ByteSize::mib(2), workers: 4, stress: Some(ONLY_SHARE), verify: true },
];

/// A collector, and how to check it.
///
/// ```
/// use gclab::collectors::PARALLEL_YOUNG;
/// use gclab_check::{Check, Kit, Status};
///
/// let kit = Kit::new(PARALLEL_YOUNG).set("promotion-age", "0").seed(7);
/// assert_eq!(kit.check(Check::named("old-to-young").unwrap()).status, Status::Passed);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Kit {
    subject: Subject,
    seed: u64,
    required: Vec<Feature>,
    timeout: Duration,
}

impl Kit {
    /// How long one step of a script may take, unless another [`timeout`](Kit::timeout) is set.
    pub const TIMEOUT: Duration = Duration::from_secs(5);

    /// A kit with the seed 1, which requires nothing.
    pub fn new(collector: CollectorSpec) -> Kit {
        let subject = Subject { collector, options: Vec::new(), activity: Arc::default() };
        Kit { subject, seed: 1, required: Vec::new(), timeout: Kit::TIMEOUT }
    }

    /// Sets one of the collector's options in every heap.
    pub fn set(mut self, option: impl Into<String>, value: impl Into<String>) -> Kit {
        self.subject.options.push((option.into(), value.into()));
        self
    }

    /// Chooses the random programs.
    pub fn seed(self, seed: u64) -> Kit {
        Kit { seed, ..self }
    }

    /// Fails the checks that need one of `features`, if the collector does not declare it, instead
    /// of skipping them.
    pub fn require(mut self, features: &[Feature]) -> Kit {
        self.required.extend(features);
        self
    }

    /// Sets how long one step of a script may take. A whole scenario may take 24 times as long.
    pub fn timeout(self, timeout: Duration) -> Kit {
        Kit { timeout, ..self }
    }

    /// The collector.
    pub fn collector(&self) -> CollectorSpec {
        self.subject.collector
    }

    /// Builds one heap, to find out whether the collector accepts its options.
    pub fn try_options(&self) -> Result<(), BuildError> {
        self.subject.heap(1).build().map(drop)
    }

    /// Runs every check.
    pub fn run(&self) -> Report {
        let verdicts = in_turn(CHECKS, |check| self.check(check)).collect();
        Report { collector: self.collector().name, verdicts }
    }

    /// Runs one check.
    pub fn check(&self, check: &Check) -> Verdict {
        if let Some(verdict) = self.without_running(check) {
            return verdict;
        }
        let subject = Subject { activity: Arc::default(), ..self.subject.clone() };
        let kit = Kit { subject, ..self.clone() };
        let result = match check.body {
            Body::Script(text) => {
                let script: Script = text.parse().expect("the kit's own scripts are sound");
                let on = |settings| Script::new(settings, script.steps().to_vec());
                HEAPS.into_iter().try_for_each(|settings| kit.try_script(on(settings)))
            }
            Body::RandomScripts => kit.try_random_scripts(),
            Body::Scenarios(stack, scenarios) => {
                scenarios.iter().try_for_each(|&scenario| kit.try_scenario(stack, scenario))
            }
        };
        let verdict = match result {
            Ok(()) => Verdict::new(check, Status::Passed),
            Err(fault) => Verdict::failed(check, fault),
        };
        Verdict { activity: *kit.subject.activity.lock(), ..verdict }
    }

    /// The verdict of a check that needs a feature which the collector does not declare.
    fn without_running(&self, check: &Check) -> Option<Verdict> {
        let collector = self.collector();
        let missing: Vec<_> = check.needs.iter().filter(|&&it| !collector.supports(it)).collect();
        let verdict = match missing.iter().find(|feature| self.required.contains(feature)) {
            None if missing.is_empty() => return None,
            None => Verdict::new(check, Status::Skipped),
            Some(feature) => {
                let problem =
                    format!("the collector must support {feature}, but does not declare it");
                let hint = format!("add `Feature::{feature:?}` to the `features` of its spec");
                Verdict::failed(check, Fault::new(FaultKind::Undeclared, problem).with_hint(hint))
            }
        };
        Some(Verdict { missing: missing.iter().map(ToString::to_string).collect(), ..verdict })
    }

    /// Runs a script as it is, under the watchdog.
    ///
    /// ```
    /// let kit = gclab_check::Kit::new(gclab::collectors::SEMISPACE);
    /// kit.replay(&"new a \n link a.left a \n drop a \n collect".parse()?)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn replay(&self, script: &Script) -> Result<(), Fault> {
        let (subject, copy) = (self.subject.clone(), script.clone());
        let (result, steps_begun) = watchdog::watch(Stack::Large, self.timeout, move |begun| {
            let mut interpreter = Interpreter::new(subject.builder(), copy.settings())
                .map_err(|error| Fault::no_heap(&error))?;
            for step in copy.steps() {
                begun.fetch_add(1, Relaxed);
                interpreter.step(step)?;
            }
            subject.activity.lock().moves += interpreter.moves();
            interpreter.reachable().map(drop)
        });
        result.map_err(|fault| Fault {
            line: steps_begun.checked_sub(1).and_then(|index| script.line(index)),
            ..fault
        })
    }

    fn try_script(&self, script: Script) -> Result<(), Fault> {
        self.replay(&script).map_err(|fault| shrink(script, fault, |script| self.replay(script)))
    }

    fn try_random_scripts(&self) -> Result<(), Fault> {
        for script in random::scripts(self.collector(), self.seed) {
            match self.replay(&script) {
                // A script may ask for more than a collector has promised, and then ends early.
                Err(fault) if fault.kind != FaultKind::Impossible => {
                    return Err(shrink(script, fault, |script| self.replay(script)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn try_scenario(&self, stack: Stack, scenario: Scenario) -> Result<(), Fault> {
        let (subject, limit) =
            (self.subject.clone(), self.timeout.saturating_mul(STEPS_PER_SCENARIO));
        let (result, _) = watchdog::watch(stack, limit, move |_| {
            scenario(&subject);
            Ok(())
        });
        result
    }
}

/// The verdicts that `judge` gives `checks`, one at a time. After a hang the rest are not run,
/// since each would be likely to hang too.
pub fn in_turn<'c>(
    checks: impl IntoIterator<Item = &'c Check>,
    mut judge: impl FnMut(&'c Check) -> Verdict,
) -> impl Iterator<Item = Verdict> {
    let mut hung = false;
    checks.into_iter().map(move |check| {
        let verdict = if hung { Verdict::new(check, Status::NotRun) } else { judge(check) };
        hung |= verdict.fault.as_ref().is_some_and(|fault| fault.kind == FaultKind::Hang);
        verdict
    })
}
