//! Repeats, dumps and resets.

use crate::support::{SHORT, Scratch, gclab, json_lines};
use crate::support::{reset_causes, short_checksum, window_sizes};

#[test]
fn each_repeat_has_a_window_that_leaves_out_the_collection_in_between() {
    let scratch = Scratch::new();
    let run = scratch.run(&format!("{SHORT} --repeat 3 --json j --events e")).exits(0);
    assert_eq!(run.stdout, (short_checksum(1) + "\n").repeat(3));

    let (lines, events) = (scratch.json("j"), scratch.events("e"));
    assert_eq!(lines.len(), 3);
    for (index, json) in lines.iter().enumerate() {
        assert_eq!([&json["repeat"], &json["window"]["index"]], [index + 1, index]);
        assert_eq!(json["whole_run"], true);
        assert_eq!(json["allocated_objects"], lines[0]["allocated_objects"]);
        assert!(json["causes"]["Explicit"].is_null());
    }
    let dumps = run.says("run 3 of 3").dumps();
    assert_eq!(window_sizes(&events), [dumps[0] + 1, dumps[1] + 1, dumps[2]]);
    assert_eq!(reset_causes(&events), ["repeat"; 2]);
    assert_eq!(events[dumps[0] as usize]["cause"], "Explicit");
}

#[test]
fn dump_every_cuts_the_run_into_windows_that_the_events_mark() {
    let scratch = Scratch::new();
    let run = scratch.run(&format!("{SHORT} --dump-every 5 --json j --events e")).exits(0);
    let (dumps, json, events) = (run.dumps(), &scratch.json("j")[0], scratch.events("e"));
    let (closing, periodic) = dumps.split_last().unwrap();
    assert!(periodic.len() > 1 && periodic.iter().all(|&count| count == 5) && *closing < 5);
    assert_eq!(window_sizes(&events), dumps);
    assert_eq!(events.last().unwrap()["window"], periodic.len().to_string());
    assert_eq!(json["window"]["index"], periodic.len());
    assert_eq!(json["collections"], *closing);
}

#[test]
fn collections_that_share_a_pause_stay_in_one_window() {
    let scratch = Scratch::new();
    for name in gclab::collectors::ALL.iter().map(|collector| collector.name) {
        // Running out of memory takes ever harder collections, in one pause.
        let args = format!("run splay --collector {name} --heap 2M --dump-every 1 --events e");
        let dumps = scratch.run(&args).exits(1).dumps();
        assert!(!dumps.contains(&0));
        assert_eq!(window_sizes(&scratch.events("e")), [dumps, vec![0]].concat());
    }
}

#[test]
fn reset_after_leaves_the_warm_up_out_of_the_figures_but_not_out_of_the_events() {
    let scratch = Scratch::new();
    let run = scratch.run(&format!("{SHORT} --reset-after 4 --json j --events e")).exits(0);
    let (json, events) = (&scratch.json("j")[0], scratch.events("e"));
    let dumps = run.says("1: only since the reset at").says("(reset-after)").dumps();
    assert_eq!(dumps.len(), 1);
    assert_eq!(window_sizes(&events), [4, dumps[0]]);
    assert_eq!(json["collections"], dumps[0]);
    assert_eq!(json["whole_run"], false);
    assert_eq!(json["wall_ms"], json["window"]["length_ms"]);
    assert_eq!(json["window"]["start_ms"], events[4]["time_ms"].parse::<f64>().unwrap());
}

#[test]
fn cpu_time_covers_only_the_window() {
    // One thread works, so it cannot use more than the wall time, give or take a clock's tick.
    let args = "run splay --size 200 --stress 2000 --verify --workers 1 --dump-every 1 --json -";
    let json = &json_lines(&gclab(args).exits(0).stdout)[0];
    assert!(json["cpu_ms"].as_f64().unwrap() <= json["wall_ms"].as_f64().unwrap() + 40.0, "{json}");
}

#[test]
fn the_summary_says_when_reset_after_never_came() {
    let run = gclab(&format!("{SHORT} --reset-after 1000000"));
    run.exits(0).says("the whole run (too few collections for --reset-after)");
}
