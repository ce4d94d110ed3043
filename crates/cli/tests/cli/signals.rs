//! Real signals, each sent once the log shows that the run is under way.

use std::fs::{self, File};
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;

use libc::{SIGHUP, SIGINT, SIGTERM};

use crate::support::*;

#[test]
fn sigquit_dumps_and_resets_and_the_windows_sum_to_the_run() {
    let scratch = Scratch::new();
    let mut run = scratch.start(&format!("{ENDLESS} -v --json j --events e"));
    let mut counts = Vec::new();
    for window in 0..3 {
        run.line_with("Pause");
        run.signal("QUIT");
        run.line_with(&format!("GC statistics, window {window}"));
        let count = run.line_with("Total GC count").replace(|c: char| !c.is_ascii_digit(), "");
        counts.push(count.parse::<u64>().unwrap());
    }
    run.signal("TERM");
    run.wait();

    let (json, events) = (&scratch.json("j")[0], scratch.events("e"));
    counts.push(json["collections"].as_u64().unwrap());
    assert_eq!(window_sizes(&events), counts);
    assert_eq!(reset_causes(&events), ["SIGQUIT"; 3]);
    assert_eq!(json["window"]["index"], 3);
}

#[test]
fn a_run_goes_on_to_the_right_checksum_after_sigquit() {
    let scratch = Scratch::new();
    let mut run = scratch.start(&format!("{SHORT} --repeat 1000000000 -v"));
    // A signal may fall between two runs, so they are sent until one falls in a run.
    loop {
        run.line_with("Pause");
        run.signal("QUIT");
        assert!(run.line_with("  Result").ends_with(&short_checksum(1)));
        if run.line_with("  Window").ends_with("(SIGQUIT)") {
            break;
        }
    }
}

#[test]
fn sigusr1_asks_for_a_full_collection_and_the_run_goes_on() {
    let scratch = Scratch::new();
    let mut run = scratch.start(&format!("{ENDLESS} -v"));
    run.line_with("GC(0)");
    run.signal("USR1");
    assert!(run.line_with("(Explicit)").contains("Pause Full"));
    run.line_with("(Stress)");
}

#[test]
fn an_interrupted_run_writes_what_it_measured_and_dies_of_the_signal() {
    for (name, number) in [("INT", SIGINT), ("TERM", SIGTERM), ("HUP", SIGHUP)] {
        let scratch = Scratch::new();
        let mut run = scratch.start(&format!("{ENDLESS} -v --json j --events e"));
        run.line_with("GC(3)");
        run.signal(name);
        let (status, stderr) = run.wait();
        assert_eq!(status.signal(), Some(number));
        assert!(stderr.contains("Total GC count"));
        assert!(stderr.contains(&format!("interrupted by SIG{name}")));

        let json = &scratch.json("j")[0];
        assert_eq!(json["status"], "interrupted");
        assert!(json["checksum"].is_null());
        assert_eq!(json["collections"], scratch.events("e").len());
        assert_eq!(scratch.names(), ["e", "j"]);
    }
}

#[test]
fn an_interrupted_log_has_every_collection_and_ends_before_the_dump() {
    let scratch = Scratch::new();
    let mut run = scratch.start(&format!("{ENDLESS} -vv --json j"));
    run.line_with("GC(3)");
    run.signal("INT");
    let stderr = run.wait().1;
    let (log, last_words) = stderr.split_once("GC statistics").unwrap();
    let last = scratch.json("j")[0]["collections"].as_u64().unwrap() - 1;
    assert!(log.contains(&format!("GC({last})   Other")), "{log}");
    assert!(!last_words.contains("GC("), "{last_words}");
}

#[test]
fn an_ignored_sighup_stays_ignored() {
    let scratch = Scratch::new();
    let mut run = Running::start(&mut scratch.after("trap '' HUP", &format!("{ENDLESS} -v")));
    run.line_with("GC(0)");
    run.signal("HUP");
    run.signal("USR1");
    run.line_with("(Explicit)");
    run.signal("TERM");
    assert!(run.wait().1.contains("interrupted by SIGTERM"));
}

#[cfg(target_os = "linux")]
#[test]
fn files_are_written_after_a_hangup_although_standard_error_fails() {
    let scratch = Scratch::new();
    let args = format!("run {} --stats --json j --report r", scratch.waiting_program().display());
    let failing = File::create("/dev/full").unwrap();
    let run = Running::with_own_streams(scratch.command(&args).stderr(failing));
    let _input = scratch.meet_waiting_program();
    run.signal("HUP");
    assert_eq!(run.wait().0.signal(), Some(SIGHUP));
    assert_eq!(scratch.json("j")[0]["error"], "interrupted by SIGHUP");
    assert!(scratch.read("r").ends_with("</html>"));
}

/// A stream on which any write blocks, and its other end, which must be kept.
fn blocked_stream() -> (OwnedFd, UnixStream) {
    let (mut writer, reader) = UnixStream::pair().unwrap();
    writer.set_nonblocking(true).unwrap();
    while writer.write(&[0; 512]).is_ok() {}
    writer.set_nonblocking(false).unwrap();
    (writer.into(), reader)
}

#[test]
fn with_standard_error_blocked_one_ctrl_c_writes_the_files_and_a_second_ends_the_process() {
    let (scratch, (blocked, _reader)) = (Scratch::new(), blocked_stream());
    let args = format!("run {} --stats --json j", scratch.waiting_program().display());
    let run = Running::with_own_streams(scratch.command(&args).stderr(blocked));
    let _input = scratch.meet_waiting_program();
    run.signal("QUIT");
    run.signal("INT");
    wait_until("the file is written", || scratch.path("j").exists());
    run.signal("INT");
    assert_eq!(run.wait().0.signal(), Some(SIGINT));
    assert_eq!(scratch.json("j")[0]["status"], "interrupted");
}

#[test]
fn a_comparison_that_cannot_print_has_written_its_files_and_can_be_ended() {
    let (scratch, (blocked, _reader)) = (Scratch::new(), blocked_stream());
    let args = "compare splay --size 20 --collector immix --heap 16M --repeat 1 --json j";
    let mut run = Running::with_own_streams(scratch.command(args).stdout(blocked));
    wait_until("the file is written", || scratch.path("j").metadata().is_ok_and(|it| it.len() > 0));
    wait_until("a signal ends it", || {
        run.signal("TERM");
        run.has_ended()
    });
    assert_eq!(run.wait().0.signal(), Some(SIGTERM));
    assert_eq!(scratch.json("j").len(), 1);
}

#[test]
fn what_a_scheme_program_printed_before_ctrl_c_is_not_lost() {
    for (rest, options) in [("(let loop () (loop))", ""), ("(read-line pipe)", "--repeat 2")] {
        let scratch = Scratch::new();
        scratch.named_pipe("meeting");
        let text = r#"(define file (open-output-file "file"))
            (display "to the file" file) (display "a line\nand a half")
            (define pipe (open-input-file "meeting"))"#;
        fs::write(scratch.path("p.scm"), format!("{text} {rest}")).unwrap();
        let mut command = scratch.command(&format!("run p.scm {options}"));
        let run =
            Running::with_own_streams(command.stdout(File::create(scratch.path("out")).unwrap()));
        let _input = scratch.meet_waiting_program();
        run.signal("INT");
        assert_eq!(run.wait().0.signal(), Some(SIGINT));
        assert_eq!(scratch.read("out"), "a line\nand a half");
        assert_eq!(scratch.read("file"), "to the file");
    }
}
