//! Real signals, each sent once the log shows that the run is under way.

use std::os::unix::process::ExitStatusExt;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::support::{ENDLESS, SHORT, Scratch, reset_causes, short_checksum, window_sizes};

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
    for (name, number) in [("INT", SIGINT), ("TERM", SIGTERM)] {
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
    }
}
