//! The trace against the heap's own figures.

use std::collections::HashMap;
use std::time::Duration;

use gclab::Snapshot;
use gclab::collectors::ALL;
use gclab::timing::PhaseRole;
use gclab_report::Format;
use serde_json::Value;

use crate::support::{Recorded, churn, fixed};

/// The events and the windows of a verified run with shared work and two resets.
fn each_trace(test: impl Fn(&[Value], &[Snapshot])) {
    for &collector in ALL {
        let mut run = Recorded::new(fixed(collector, 2).stress(500).verify(true), &[Format::Trace]);
        let windows = [(); 2].map(|()| {
            churn(&mut run.m, 20, 100);
            let window = run.m.heap().snapshot_and_reset();
            run.recording.mark_reset(&window, "a \"test\"");
            window
        });
        run.finish();
        test(run.json(Format::Trace).as_array().unwrap(), &windows);
    }
}

fn time(micros: &Value) -> Duration {
    Duration::from_nanos((micros.as_f64().unwrap() * 1e3).round() as u64)
}

fn total(events: &[Value], is_wanted: impl Fn(&Value) -> bool) -> Duration {
    events.iter().filter(|event| is_wanted(event)).map(|event| time(&event["dur"])).sum()
}

#[test]
fn pauses_and_phases_sum_to_the_windows_to_the_nanosecond() {
    each_trace(|events, windows| {
        let paused: Duration = windows.iter().map(|window| window.pauses.total).sum();
        let stalled: Duration = windows.iter().map(|window| window.stalls.total).sum();
        assert_eq!(total(events, |event| event["cat"] == "stall"), stalled);
        assert_eq!(total(events, |event| event["cat"] == "pause"), paused);
        assert_eq!(total(events, |event| event["cat"] == "mutator"), paused);

        let mut phases: HashMap<_, Duration> = HashMap::new();
        let concurrent = windows.iter().flat_map(|it| &it.concurrent).flat_map(|it| &it.phases);
        for phase in
            windows.iter().flat_map(|it| &it.kinds).flat_map(|it| &it.phases).chain(concurrent)
        {
            if let PhaseRole::Serial | PhaseRole::Parallel = phase.role {
                *phases.entry(phase.name).or_default() += phase.all_workers;
            }
        }
        assert!(phases.len() > 5);
        for (name, time) in phases {
            assert_eq!(
                total(events, |it| it["cat"] == "phase" && it["name"] == name),
                time,
                "{name}"
            );
        }
    });
}

#[test]
fn the_slices_of_each_track_nest() {
    each_trace(|events, _| {
        let slices = events.iter().filter(|event| event["ph"] == "X");
        let mut slices: Vec<_> =
            slices.map(|it| (it["tid"].as_u64(), time(&it["ts"]), time(&it["dur"]), it)).collect();
        slices.sort_by_key(|&(track, start, length, _)| (track, start, Duration::MAX - length));
        for track in slices.chunk_by(|a, b| a.0 == b.0) {
            let mut open = Vec::new();
            for &(_, start, length, event) in track {
                open.retain(|&end| end > start);
                assert!(open.last().is_none_or(|&end| start + length <= end), "{event}");
                open.push(start + length);
            }
        }
    });
}

#[test]
fn each_reset_is_marked_where_its_window_ends() {
    each_trace(|events, windows| {
        let marks = events.iter().filter(|event| event["args"]["cause"] == "a \"test\"");
        let ends = windows.iter().map(|it| it.window.start + it.window.length);
        assert!(marks.map(|mark| time(&mark["ts"])).eq(ends));
    });
}
