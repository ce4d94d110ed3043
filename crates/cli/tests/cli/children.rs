//! The processes that `compare` and `check` start.

use std::io::Write;
use std::os::unix::process::CommandExt;

use crate::support::{Running, Scratch, wait_until};

/// A comparison of one run, which waits for the test.
fn start_comparison(scratch: &Scratch) -> Running {
    let program = scratch.waiting_program();
    let options = "--collector immix --heap 16M --repeat 1 --json j";
    let mut command = scratch.command(&format!("compare {} {options}", program.display()));
    Running::start(command.env("TMPDIR", scratch.path("")).process_group(0))
}

#[test]
fn a_run_dies_with_its_comparison() {
    let scratch = Scratch::new();
    let comparison = start_comparison(&scratch);
    let mut input = scratch.meet_waiting_program();
    comparison.signal("KILL");
    wait_until("nothing reads the pipe", || input.write(b"x").is_err());
}

#[test]
fn ctrl_backslash_neither_ends_a_comparison_nor_resets_its_run() {
    let scratch = Scratch::new();
    let comparison = start_comparison(&scratch);
    let input = scratch.meet_waiting_program();
    comparison.signal_group("QUIT");
    drop(input);
    let (status, stderr) = comparison.wait();
    assert!(status.success(), "{status}: {stderr}");
    assert_eq!(scratch.json("j")[0]["repeats"][0]["collections"], 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_check_dies_with_the_command() {
    let read = |id: &str, file: &str| std::fs::read_to_string(format!("/proc/{id}/{file}"));
    let is_in_state = |id: &str, state| read(id, "stat").is_ok_and(|it| it.contains(state));
    let scratch = Scratch::new();
    let check = scratch.start("check --only deep-chains");
    let (parent, mut child) = (check.id().to_string(), String::new());
    // A child that is stopped cannot end by itself.
    wait_until("a child is stopped", || {
        child = read(&parent, &format!("task/{parent}/children")).unwrap().trim().to_owned();
        read(&child, "cmdline").is_ok_and(|it| it.contains("--child"))
            && crate::support::send_signal("STOP", &child)
            && is_in_state(&child, ") T ")
    });
    check.signal("KILL");
    wait_until("the child is dead", || !is_in_state(&child, ") T "));
}
