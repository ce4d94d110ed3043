//! Running each check in a process of its own, which may overflow its stack or be left looping.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};

use gclab_check::{Check, Fault, FaultKind, Kit, Verdict};

use super::CheckArgs;
use super::args::feature_name;
use crate::console;
use crate::failure::Failure;

/// Starts the line that holds the verdict, among whatever the collector prints.
const MARK: &str = "gclab-check-verdict ";

/// The child's side.
pub(super) fn answer(kit: &Kit, check: &Check) -> Result<(), Failure> {
    let verdict = serde_json::to_string(&kit.check(check)).expect("every key is a string");
    console::print(&format!("\n{MARK}{verdict}\n"))
}

/// The parent's side.
pub(super) fn ask(collector: &str, check: &Check, args: &CheckArgs) -> Verdict {
    run(collector, check, args).unwrap_or_else(|cause| {
        let problem = format!("cannot start a process for the check: {cause}");
        Verdict::failed(check, Fault::new(FaultKind::Crash, problem))
    })
}

fn run(collector: &str, check: &Check, args: &CheckArgs) -> io::Result<Verdict> {
    let (output, writer) = io::pipe()?;
    let mut child = Command::new(std::env::current_exe()?)
        .args(["check", "--child", "--only", check.name])
        .arg(format!("--collector={collector}"))
        .args([format!("--seed={}", args.seed), format!("--timeout={}", args.timeout)])
        .args(args.set.iter().map(|(name, value)| format!("--set={name}={value}")))
        .args(args.require.iter().map(|&feature| format!("--require={}", feature_name(feature))))
        .stdin(Stdio::null())
        .stderr(writer.try_clone()?)
        .stdout(writer)
        .spawn()?;
    let (mut verdict, mut last_words) = (None, String::new());
    for line in BufReader::new(output).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        match line.strip_prefix(MARK) {
            Some(json) => verdict = serde_json::from_str(json).ok(),
            None if line.trim().is_empty() => {}
            None => last_words = line,
        }
    }
    let status = child.wait()?;
    Ok(verdict.unwrap_or_else(|| {
        let fault = if last_words.contains("stack overflow")
            || last_words.contains("overflowed its stack")
        {
            Fault::new(FaultKind::Crash, "the collector overflowed its stack").with_hint(
                "recursion takes a frame for each object of a chain, and never ends on a cycle \
                 unless it marks first: keep the objects that are still to be scanned in a `Vec`",
            )
        } else {
            let problem = format!("the check's process died ({status}) {last_words}");
            Fault::new(FaultKind::Crash, problem.trim_end())
                .with_hint("does a loop take more and more memory?")
        };
        Verdict::failed(check, fault)
    }))
}
