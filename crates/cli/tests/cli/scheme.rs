//! `gclab run FILE.scm`.

use std::fs::{self, File};

use crate::support::*;

fn with_program(text: &str) -> Scratch {
    let scratch = Scratch::new();
    fs::write(scratch.path("p.scm"), text).unwrap();
    scratch
}

#[test]
fn a_program_that_reads_its_input_and_times_itself_prints_only_its_own_output() {
    let scratch = with_program(
        "(import (scheme base) (scheme read) (scheme write) (scheme time))
         (let* ((start (current-jiffy)) (size (length (make-list (read) 0))))
           (write (list size (<= 0 (/ (- (current-jiffy) start) (jiffies-per-second))))))",
    );
    fs::write(scratch.path("input"), "\u{feff}100000\r\n").unwrap();
    for (options, times) in [("", 1), ("--threads 3 --repeat 2 --heap 8M --verify", 2)] {
        let input = File::open(scratch.path("input")).unwrap();
        let run = finish(scratch.command(&format!("run p.scm {options}")).stdin(input)).exits(0);
        assert_eq!((run.stdout, run.stderr), ("(100000 #t)".repeat(times), String::new()));
    }
}

#[test]
fn a_program_gets_its_options_and_is_measured_from_its_own_reset() {
    let scratch = with_program(
        "(collect) (reset-performance-information) (collect) (collect)
         (write (list (run-size 1) (run-seed) (command-line)))",
    );
    let run =
        scratch.run("run p.scm --size 5 --seed 6 --stats --json j --events e -- a -b").exits(0);
    assert_eq!(run.stdout, r#"(5 6 ("p.scm" "a" "-b"))"#);
    assert!(run.stderr.contains("p.scm (size 5, seed 6) on") && run.stderr.contains("(program)"));
    let line = &scratch.json("j")[0];
    assert_eq!((&line["workload"], &line["collections"]), (&"p.scm".into(), &2.into()));
    assert_eq!(scratch.events("e")[1]["cause"], "program");
}

#[test]
fn a_failing_program_keeps_its_output_and_still_writes_its_figures() {
    for (text, status, state, message) in [
        ("(car 1)", 1, "failed", "error: car: expected a pair, but got 1\n  at p.scm:1:13\n"),
        ("(make-list 1000000)", 1, "out_of_memory", "at p.scm:1:13"),
        ("(exit 3)", 3, "failed", ""),
    ] {
        let scratch = with_program(&format!("(display 1) {text}"));
        let run = scratch.run("run p.scm --heap 1M --json j").exits(status);
        assert!(run.stdout == "1" && run.stderr.contains(message), "{}", run.stderr);
        assert_eq!(scratch.json("j")[0]["status"], state);
    }
}

#[test]
fn a_missing_file_is_wrong_usage_and_bad_syntax_is_a_failure() {
    let scratch = with_program("(display");
    scratch.run("run other.scm").exits(2).says("there is no file called 'other.scm'");
    scratch.run("run p.scm").exits(1).says("never closed");
}

#[test]
fn a_closed_pipe_ends_a_program_quietly() {
    let (scratch, (_, closed)) =
        (with_program("(do () (#f) (display 'more))"), std::io::pipe().unwrap());
    assert_eq!(finish(scratch.command("run p.scm").stdout(closed)).exits(0).stderr, "");
}

#[test]
fn compare_gives_every_run_its_input() {
    let scratch = with_program("(make-list (read) 0)");
    fs::write(scratch.path("input"), "1000").unwrap();
    let compare = "compare p.scm --collector immix --heap 2M --repeat 2";
    scratch.run(&format!("{compare} --input input")).exits(0);
    scratch.run(compare).exits(1);
    scratch.run(&format!("{compare} --input absent")).exits(2).says("'absent' is not a file");
}

#[test]
fn an_output_never_overwrites_the_program_or_its_input() {
    let scratch = with_program("(read)");
    fs::write(scratch.path("input"), "1").unwrap();
    for args in
        ["run p.scm --report ./p.scm", "run p.scm --json input", "compare splay p.scm --csv p.scm"]
    {
        let input = File::open(scratch.path("input")).unwrap();
        finish(scratch.command(args).stdin(input)).exits(2).says("which is an input");
    }
    scratch.run("compare p.scm --input input --json input").exits(2).says("which is an input");
    assert_eq!([scratch.read("p.scm"), scratch.read("input")], ["(read)", "1"]);
}

#[test]
fn compare_takes_a_program_under_any_name_and_lets_its_output_vary() {
    let scratch = Scratch::new();
    let text = "(import (scheme base) (scheme write) (scheme time)) (write (current-second))";
    fs::write(scratch.path("clock.ss"), text).unwrap();
    scratch.run("compare clock.ss --collector immix --heap 2M --repeat 2").exits(0);
}

#[test]
fn a_program_prints_to_stderr_when_an_option_has_stdout() {
    let run = with_program("(display 'hello)").run("run p.scm --json -").exits(0);
    assert_eq!((&*run.stderr, json_lines(&run.stdout).len()), ("hello", 1));
}
