//! What a successful run writes, and where.

use std::assert_matches;

use gclab::collectors;

use crate::support::{SHORT, Scratch, finish, gclab, json_lines, short_checksum};

#[test]
fn the_checksum_is_alone_on_stdout_and_the_dump_and_summary_are_on_stderr() {
    let checksum = short_checksum(1);
    let run = gclab(SHORT).exits(0).says(&format!("checksum {checksum}")).says("the whole run");
    assert_eq!(run.stdout, checksum + "\n");
    assert_eq!(run.dumps().len(), 1);
    assert!(!run.stderr.contains("GC(0)"));
}

#[test]
fn the_seed_reaches_the_workload() {
    assert_ne!(short_checksum(7), short_checksum(1));
    assert_eq!(gclab(&format!("{SHORT} --seed 7")).exits(0).stdout.trim(), short_checksum(7));
}

#[test]
fn every_workload_runs_on_the_default_collector() {
    for workload in gclab_workloads::ALL {
        let run = gclab(&format!("run {} --size {} --json -", workload.name, workload.small_size));
        let json = &json_lines(&run.exits(0).stdout)[0];
        assert_eq!(json["workload"], workload.name);
        assert_eq!(json["collector"], collectors::DEFAULT.name);
        assert!(json["heap"].is_null());
    }
}

#[test]
fn every_collector_runs_verified_under_stress_with_many_workers() {
    for name in collectors::ALL.iter().map(|collector| collector.name) {
        let run = gclab(&format!("{SHORT} --collector {name} --verify --workers 8 --json -"));
        let json = &json_lines(&run.exits(0).says("passed verification").stdout)[0];
        assert_eq!(json["collector"], name);
        assert_eq!(json["workers"], 8);
        assert_eq!(json["checksum"], short_checksum(1));
        assert_eq!(json["causes"]["Stress"], json["allocated_objects"].as_u64().unwrap() / 2000);
        assert!(json["verification_ms"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn json_on_stdout_is_one_line_with_the_parameters_the_figures_and_the_phases() {
    let lines = json_lines(&gclab(&format!("{SHORT} --seed 3 --json -")).exits(0).stdout);
    let [json] = lines.as_slice() else { panic!("{lines:?}") };
    for (key, value) in [("format_version", 2), ("size", 20), ("seed", 3), ("repeat", 1)] {
        assert_eq!(json[key], value, "{key}");
    }
    let times = ["wall_ms", "pause_total_ms", "pause_p99_ms", "pause_max_ms"];
    for key in times.into_iter().chain(["collections", "allocated_objects", "allocated_bytes"]) {
        assert!(json[key].as_f64().unwrap() > 0.0, "{key}");
    }
    assert!(json["cpu_ms"].is_f64());
    assert_eq!(json["status"], "ok");
    assert_eq!(json["whole_run"], true);
    assert!(json["kinds"][0]["phases"][0]["total_ms"].is_f64());
}

#[test]
fn the_events_add_up_to_the_json() {
    let scratch = Scratch::new();
    let run = scratch.run(&format!("{SHORT} --json j --events e")).exits(0);
    assert_eq!(run.stdout.trim(), short_checksum(1));
    let (json, events) = (&scratch.json("j")[0], scratch.events("e"));
    let sum = |column| events.iter().map(|row| row[column].parse::<f64>().unwrap()).sum::<f64>();
    let total = |key| {
        let kinds = json["kinds"].as_array().unwrap().iter();
        kinds.map(|kind| kind[key].as_f64().unwrap()).sum::<f64>()
    };
    assert_eq!(json["collections"], events.len());
    assert!((sum("pause_ms") - total("pause_total_ms")).abs() < 1e-3);
    assert_eq!(sum("before_bytes") - sum("after_bytes"), total("freed_bytes"));
    assert_eq!(sum("survived_bytes"), total("survived_bytes"));
    assert_eq!(sum("promoted_bytes"), total("promoted_bytes"));
    assert!(events.iter().map(|row| row["time_ms"].parse::<f64>().unwrap()).is_sorted());
}

#[test]
fn a_run_without_collections_has_a_header_and_a_clean_summary() {
    let run = gclab("run splay --size 1 --heap 1G --events -").exits(0).says("Paused       never");
    assert!(run.stdout.starts_with("time_ms,kind,cause,pause_ms,"));
    assert!(run.stdout.lines().skip(1).all(|row| row.contains(",Stall,")));
    assert!(!run.stderr.contains("NaN"));
}

/// The lines of the log about the first collection.
fn first_log(options: &str, rust_log: &str) -> Vec<String> {
    let scratch = Scratch::new();
    let mut command = scratch.command(&format!("{SHORT} --workers 2 {options}"));
    let run = finish(command.env("RUST_LOG", rust_log)).exits(0);
    run.stderr.lines().filter(|line| line.starts_with("GC(0) ")).map(str::to_owned).collect()
}

#[test]
fn each_v_adds_detail_to_a_log_of_bare_lines() {
    let [info, debug, trace] = ["-v", "-vv", "-vvv"].map(|option| first_log(option, ""));
    assert_matches!(info.as_slice(), [line] if line.starts_with("GC(0) Pause "));
    assert!(debug.iter().any(|line| line.starts_with("GC(0)   Other: ")));
    assert!(trace.len() > debug.len());
}

#[test]
fn rust_log_turns_the_log_on_and_v_overrides_it() {
    assert_eq!(first_log("", "gc=info").len(), 1);
    assert!(first_log("", "debug").len() > 1);
    assert_eq!(first_log("-v", "gc=off").len(), 1);
}

#[test]
fn every_thread_runs_the_whole_workload() {
    let json = |threads| {
        let run = gclab(&format!("{SHORT} --threads {threads} --verify --json -")).exits(0);
        json_lines(&run.stdout).remove(0)
    };
    let (one, three) = (json(1), json(3));
    assert_eq!((&three["checksum"], &three["threads"]), (&one["checksum"], &3.into()));
    assert_eq!(three["allocated_objects"], 3 * one["allocated_objects"].as_u64().unwrap());
}

#[test]
fn an_option_reaches_the_collector_and_the_json() {
    let run =
        gclab("run binary-trees --size 10 --collector parallel-young --set nursery=64K --json -");
    let json = &json_lines(&run.exits(0).stdout)[0];
    assert_eq!(json["options"]["nursery"], "64K");
    assert!(
        json["collections"].as_u64().unwrap() >= json["allocated_bytes"].as_u64().unwrap() >> 16
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_log_of_a_collection_takes_one_write() {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixDatagram;

    // Each write to such a socket arrives as a message of its own.
    let (scratch, (writer, reader)) = (Scratch::new(), UnixDatagram::pair().unwrap());
    reader.set_read_timeout(Some(crate::support::HUNG)).unwrap();
    let mut command = scratch.command(&format!("{} -vv", crate::support::ENDLESS));
    let _run = crate::support::Running::with_own_streams(command.stderr(OwnedFd::from(writer)));
    let mut message = vec![0; 1 << 16];
    let messages = std::iter::repeat_with(|| {
        let len = reader.recv(&mut message).unwrap();
        str::from_utf8(&message[..len]).unwrap().to_owned()
    });
    for (id, text) in messages.filter(|text| !text.starts_with("Stall")).take(3).enumerate() {
        assert!(text.starts_with(&format!("GC({id}) Pause")) && text.lines().count() > 5, "{text}");
    }
}
