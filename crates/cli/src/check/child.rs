//! Running each check in a process of its own, which may overflow its stack or be left looping.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, ExitStatus, Stdio};

use gclab_check::{Check, Fault, FaultKind, Kit, Verdict};
use gclab_os::{ChildProcess, OutOfMemoryKills, Resource};

use super::CheckArgs;
use super::args::feature_name;
use crate::console;
use crate::failure::Failure;

/// Starts the line that holds the verdict, among whatever the collector prints.
const MARK: &str = "gclab-check-verdict ";

/// What the standard library prints before it aborts for these two causes.
const STACK_OVERFLOW: &[&str] = &["stack overflow", "overflowed its stack"];
const NO_MEMORY: &[&str] = &["memory allocation of", "failed to allocate", "out of memory"];

const LOOP_OR_LIMIT: &str = "raise the limit; if no limit is enough, look for an endless loop";

/// The child's side.
pub(super) fn answer(kit: &Kit, check: &Check) -> Result<(), Failure> {
    let verdict = serde_json::to_string(&kit.check(check)).expect("every key is a string");
    console::print(&format!("\n{MARK}{verdict}\n"))
}

/// The parent's side.
pub(super) fn ask(collector: &str, check: &Check, args: &CheckArgs) -> Verdict {
    run(collector, check, args).unwrap_or_else(|cause| {
        let problem = format!("cannot start a process for the check: {cause}");
        let fault = match Resource::lacking_for(&cause) {
            Some(resource) => Fault::limit(resource, &problem),
            None => Fault::new(FaultKind::Crash, problem),
        };
        Verdict::failed(check, fault)
    })
}

fn run(collector: &str, check: &Check, args: &CheckArgs) -> io::Result<Verdict> {
    let (output, writer) = io::pipe()?;
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["check", "--child", "--only", check.name])
        .arg(format!("--collector={collector}"))
        .args([format!("--seed={}", args.seed), format!("--timeout={}", args.timeout)])
        .args(args.set.iter().map(|(name, value)| format!("--set={name}={value}")))
        .args(args.require.iter().map(|&feature| format!("--require={}", feature_name(feature))))
        .stdin(Stdio::null())
        .stderr(writer.try_clone()?)
        .stdout(writer);
    let kills_before = OutOfMemoryKills::so_far();
    let child = ChildProcess::spawn(command)?;
    let (mut verdict, mut last_words) = (None, String::new());
    for line in BufReader::new(output).split(b'\n') {
        let line = String::from_utf8_lossy_owned(line?);
        match line.strip_prefix(MARK) {
            Some(json) => verdict = serde_json::from_str(json).ok(),
            // A backtrace may follow the line that gives the cause.
            None if says_any(&last_words, STACK_OVERFLOW) || says_any(&last_words, NO_MEMORY) => {}
            None if line.trim().is_empty() => {}
            None => last_words = line,
        }
    }
    let status = child.wait()?;
    Ok(verdict.unwrap_or_else(|| {
        Verdict::failed(check, cause_of_death(status, kills_before, &last_words))
    }))
}

/// Why a child ended without a verdict.
fn cause_of_death(status: ExitStatus, kills_before: OutOfMemoryKills, last_words: &str) -> Fault {
    let problem = format!("the check's process died ({status}) {last_words}");
    let problem = problem.trim_end();
    if says_any(last_words, STACK_OVERFLOW) {
        Fault::new(FaultKind::Crash, "the collector overflowed its stack").with_hint(
            "recursion takes a frame for each object of a chain, and never ends on a cycle \
             unless it marks first: keep the objects that are still to be scanned in a `Vec`",
        )
    } else if let Some(resource) = Resource::used_up_by(status, kills_before) {
        Fault::limit(resource, problem).with_hint(LOOP_OR_LIMIT)
    } else if says_any(last_words, NO_MEMORY) && !Resource::Memory.limits().is_empty() {
        Fault::limit(Resource::Memory, problem).with_hint(LOOP_OR_LIMIT)
    } else {
        Fault::new(FaultKind::Crash, problem).with_hint("does a loop take more and more memory?")
    }
}

fn says_any(line: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| line.contains(phrase))
}
