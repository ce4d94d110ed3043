//! What must hold of the figures of any run, whatever the collector, the threads and the workers.

use gclab::collectors;
use serde_json::Value;

use crate::support::*;

const RUNS: usize = 30;
const WORKLOADS: [&str; 3] =
    ["long-list --size 20000", "splay --size 200", "binary-trees --size 11"];
/// Rounding, in sums of fractional milliseconds.
const SLACK: f64 = 1e-6;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

fn sum(list: &Value, key: &str) -> f64 {
    list.as_array().unwrap().iter().map(|item| number(&item[key])).sum()
}

fn assert_identities(run: &Value, events: &[Event]) {
    let figure = |key: &str| number(&run[key]);
    let (wall, paused, stalls) = (figure("wall_ms"), figure("pause_total_ms"), &run["stalls"]);
    let outside = sum(&run["outside_pauses"], "time_ms");
    let is_near = |a: f64, b: f64| (a - b).abs() < SLACK;

    assert!(paused <= wall);
    assert!(is_near(paused, sum(&run["kinds"], "pause_total_ms")));
    assert!(figure("pause_count") <= figure("collections"));
    assert!(is_near(number(&stalls["total_ms"]), sum(&run["stall_causes"], "total_ms")));
    assert_eq!(figure("longest_delay_ms"), figure("pause_max_ms").max(number(&stalls["max_ms"])));

    assert!(figure("gc_cpu_time_ms") <= figure("cpu_ms"));
    assert!(sum(&run["kinds"], "cpu_time_ms") + outside <= figure("gc_cpu_time_ms") + SLACK);
    assert!(is_near(figure("gc_time_ms"), paused + outside));
    assert!(sum(&run["kinds"], "reclaiming_time_ms") <= figure("gc_time_ms") + SLACK);
    assert!(figure("peak_resident_bytes") >= figure("used_bytes"));

    for kind in run["kinds"].as_array().unwrap() {
        let top = kind["phases"].as_array().unwrap().iter().filter(|phase| phase["depth"] == 0);
        let phases = top.map(|phase| number(&phase["total_ms"])).sum();
        assert!(is_near(phases, number(&kind["pause_total_ms"])));
    }

    // No two pauses overlap, and nor do two stalls of one thread.
    let span =
        |event: &Event| ["time_ms", "pause_ms"].map(|key| event[key].parse::<f64>().unwrap());
    let mut delays: Vec<_> = events.iter().map(|it| (&it["thread"], span(it))).collect();
    delays.sort_by(|a, b| a.partial_cmp(b).unwrap());
    for [(thread, [start, length]), (next_thread, [next_start, _])] in delays.array_windows() {
        assert!(
            thread != next_thread || start + length <= next_start + SLACK,
            "{thread} at {start}"
        );
    }
    assert_eq!(delays.len() as f64, figure("collections") + number(&stalls["count"]));
}

#[test]
fn the_figures_of_any_run_agree_with_each_other_and_with_the_clocks() {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(12));
    for collector in collectors::ALL.iter().cycle().take(RUNS) {
        let (workload, name) = (random.choice(WORKLOADS).unwrap(), collector.name);
        let (threads, workers) = (random.u32(1..=7), random.u32(1..=4));
        let heap =
            if random.u32(..4) == 0 { String::new() } else { format!("--heap {}M", 3 * threads) };
        let args = format!(
            "run {workload} --collector {name} --threads {threads} --workers {workers} {heap}"
        );
        println!("{args}");
        scratch.run(&format!("{args} --json run.json --events events.csv")).exits(0);
        let run = &scratch.json("run.json")[0];
        println!("{run}");
        assert_identities(run, &scratch.rows("events.csv"));
    }
}
