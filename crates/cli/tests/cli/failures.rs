//! Runs that fail.

use std::process::{Command, ExitCode};
use std::{env, fs, thread};

use gclab_cli::Catalog;
use gclab_heap::{Built, BumpSpace, Collector, CollectorSpec, Outcome, Pause, Request, Setup};
use gclab_heap::{Span, Tally};

use crate::support::{Finished, Scratch, finish, gclab};

#[test]
fn out_of_memory_says_how_much_was_live_and_what_to_try() {
    let run = gclab("run splay --heap 8M").exits(1).says("error: out of memory");
    let run = run.says("MiB live after a full collection").says("tip: try --heap ");
    assert_eq!(run.stdout, "");
    assert!(run.stderr.lines().count() < 15, "{}", run.stderr);
}

#[test]
fn a_run_that_fails_writes_what_it_measured_and_is_not_repeated() {
    let scratch = Scratch::new();
    scratch.run("run splay --heap 2M --repeat 3 --json j --events e").exits(1);
    let lines = scratch.json("j");
    let [json] = lines.as_slice() else { panic!("{lines:?}") };
    assert_eq!(json["status"], "out_of_memory");
    assert!(json["checksum"].is_null());
    assert!(json["error"].as_str().unwrap().contains("live"));
    assert_eq!(json["collections"], scratch.events("e").len());
}

/// A collector that takes every object for garbage.
struct Forgetful(BumpSpace);

impl Forgetful {
    const SPEC: CollectorSpec =
        CollectorSpec::new("forgetful", "frees everything", Forgetful::build);

    fn build(setup: &mut Setup) -> Built {
        Ok(Box::new(Forgetful(BumpSpace::new(setup.memory().span()))))
    }
}

impl Collector for Forgetful {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        runs.extend(self.0.take(request));
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        self.0.clear(pause.memory);
        Outcome::exhaustive(Tally::default())
    }
}

/// Runs `args` on [`Forgetful`], which must fail. The command line takes over its process, so the
/// test starts itself again for that, and gets `None` there.
fn failing_on_forgetful(scratch: &Scratch, args: &str) -> Option<Finished> {
    const IS_CHILD: &str = "GCLAB_TEST_IS_CHILD";
    if env::var_os(IS_CHILD).is_some() {
        let catalog = Catalog::bundled().with_collector(Forgetful::SPEC);
        assert_eq!(gclab_cli::main(catalog, args.split(' ')), ExitCode::from(1));
        return None;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([thread::current().name().unwrap(), "--exact", "--nocapture"]);
    child.current_dir(scratch.path(".")).env(IS_CHILD, "1").env("RUST_BACKTRACE", "1");
    Some(finish(&mut child).exits(0))
}

#[test]
fn a_failed_verification_is_a_message_and_not_a_panic() {
    let (scratch, args) = (Scratch::new(), "gclab run splay --heap 1M --verify --json j");
    let Some(run) = failing_on_forgetful(&scratch, args) else { return };
    run.says("error: heap verification failed after GC(0)").says("tip:");
    let json = &scratch.json("j")[0];
    assert_eq!([&json["collector"], &json["status"]], ["forgetful", "failed"]);
}

#[test]
fn a_feature_that_the_collector_lacks_is_told_from_a_fault() {
    let scratch = Scratch::new();
    fs::write(scratch.path("p.scm"), "(make-weak-box (list 1))").unwrap();
    let Some(run) = failing_on_forgetful(&scratch, "gclab run p.scm --json j") else { return };
    run.says("does not support weak references").says("choose another --collector");
    assert_eq!(scratch.json("j")[0]["status"], "unsupported");
}
