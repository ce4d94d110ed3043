//! Output paths and pipes.

use std::fs::{self, File};
use std::io;

use crate::support::{ENDLESS, SHORT, Scratch, finish, gclab};

#[test]
fn a_bad_path_fails_before_the_run_starts() {
    let run = gclab(&format!("{SHORT} -v --json missing/j")).exits(1).says("'missing/j'");
    assert!(!run.says("create the directory").stderr.contains("GC(0)"));
    gclab(&format!("{SHORT} --events .")).exits(1).says("cannot write to '.'");
}

#[test]
fn wrong_usage_or_another_bad_path_neither_empties_nor_creates_a_file() {
    let scratch = Scratch::new();
    fs::write(scratch.path("old"), "precious").unwrap();
    let mistakes = [("--size 0", 2), ("--collector x", 2), ("--heap 1", 2), ("--events no/e", 1)];
    for (mistake, status) in mistakes {
        scratch.run(&format!("run splay --json old {mistake}")).exits(status);
        scratch.run(&format!("run splay --json new {mistake}")).exits(status);
        assert_eq!(scratch.read("old"), "precious");
        assert!(!scratch.path("new").exists());
    }
}

#[test]
fn one_file_for_two_outputs_is_refused_under_any_name() {
    let scratch = Scratch::new();
    fs::write(scratch.path("old"), "precious").unwrap();
    fs::hard_link(scratch.path("old"), scratch.path("link")).unwrap();
    for (json, events) in [("old", "old"), ("old", "link"), ("new", "./new"), ("-", "-")] {
        let run = scratch.run(&format!("{SHORT} --json {json} --events {events}"));
        run.exits(2).says("--json and --events would both write to");
    }
    assert_eq!(scratch.read("old"), "precious");
    assert!(!scratch.path("new").exists());
}

#[test]
fn a_longer_file_is_replaced_whole() {
    let scratch = Scratch::new();
    fs::write(scratch.path("j"), "old\n".repeat(100_000)).unwrap();
    scratch.run(&format!("{SHORT} --json j")).exits(0);
    assert_eq!(scratch.json("j").len(), 1);
}

#[test]
fn the_file_behind_stdout_counts_as_stdout_and_that_behind_stderr_is_refused() {
    let scratch = Scratch::new();
    let command = || scratch.command(&format!("{SHORT} --json j"));
    finish(command().stdout(File::create(scratch.path("j")).unwrap())).exits(0);
    assert_eq!(scratch.json("j").len(), 1);
    finish(command().stderr(File::create(scratch.path("j")).unwrap())).exits(2);
    assert!(scratch.read("j").contains("standard error and --json would both write to 'j'"));
}

#[test]
fn a_closed_stdout_ends_the_program_quietly() {
    let scratch = Scratch::new();
    let repeated = format!("{SHORT} --repeat 1000000000");
    for args in ["list", "--help", &repeated, &format!("{repeated} --json -")] {
        let (_, closed) = io::pipe().unwrap();
        assert_eq!(finish(scratch.command(args).stdout(closed)).exits(0).stderr, "", "{args}");
    }
}

#[test]
fn a_pipe_of_events_that_closes_in_mid_run_ends_the_program_quietly() {
    let scratch = Scratch::new();
    let (mut reader, writer) = io::pipe().unwrap();
    let head = std::thread::spawn(move || io::Read::read_exact(&mut reader, &mut [0; 1000]));
    let run = finish(scratch.command(&format!("{ENDLESS} --events -")).stdout(writer));
    head.join().unwrap().unwrap();
    assert_eq!(run.exits(0).stderr, "");
}

#[test]
fn a_closed_log_ends_the_run_which_still_writes_its_files() {
    let scratch = Scratch::new();
    let mut run = scratch.start(&format!("{ENDLESS} -v --json j --events e"));
    run.line_with("GC(3)");
    run.close_stderr();
    assert!(run.wait().0.success());
    let json = &scratch.json("j")[0];
    assert_eq!(json["status"], "interrupted");
    assert_eq!(json["collections"], scratch.events("e").len());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_failure_that_spares_the_other_output() {
    let scratch = Scratch::new();
    let run = scratch.run(&format!("{SHORT} --json /dev/full --events e"));
    run.exits(1).says("cannot write to '/dev/full'").says("free some space");
    assert!(!scratch.events("e").is_empty());
}
