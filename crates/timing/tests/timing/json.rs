use serde::Serialize;
use serde_json::{json, to_value};

use gclab_timing::Snapshot;

use crate::fixture::{busy_snapshot, snapshot_of};

#[test]
fn durations_are_milliseconds_and_sizes_are_bytes() {
    let json = to_value(busy_snapshot()).unwrap();
    assert_eq!(json["window"], json!({"index": 0, "start_ms": 0.0, "length_ms": 100.0}));
    assert_eq!(json["collections"], 2);
    assert_eq!(json["causes"], json!({"Allocation Failure": 2}));
    assert_eq!(json["pause_total_ms"], 3.824);
    assert_eq!(
        json["stall_causes"],
        json!([{"cause": "Pacer", "count": 1, "total_ms": 0.176, "max_ms": 0.176}])
    );
    assert_eq!(json["pause_p99_ms"], 1.912);
    assert_eq!(json["pause_max_ms"], 1.912);
    assert_eq!(json["allocated_objects"], 2_000_000);
    assert_eq!(json["allocated_bytes"], 80 << 20);
    assert_eq!(json["outside_pauses"], json!([{"name": "Lazy Sweep", "time_ms": 0.8}]));
    assert_eq!(json["kinds"][0]["phases"][0]["total_ms"], 0.1);
    assert!(!json.to_string().contains("nanos"), "a Duration escaped conversion: {json}");
}

#[test]
fn an_empty_window_has_the_same_keys_and_every_number() {
    let [empty, busy] = [snapshot_of([]), busy_snapshot()].map(|s| to_value(s).unwrap());
    assert!(empty.as_object().unwrap().keys().eq(busy.as_object().unwrap().keys()));
    // NaN and infinity would be written as null.
    let nulls = empty.as_object().unwrap().iter().filter(|(_, v)| v.to_string().contains("null"));
    assert!(nulls.map(|(key, _)| key).eq(["slowest_thread", "throughput"]), "{empty}");
}

#[test]
fn a_snapshot_flattens_into_another_object() {
    #[derive(Serialize)]
    struct Report {
        workload: &'static str,
        #[serde(flatten)]
        snapshot: Snapshot,
    }
    let json = to_value(Report { workload: "trees", snapshot: busy_snapshot() }).unwrap();
    assert_eq!((&json["workload"], &json["pause_count"]), (&json!("trees"), &json!(2)));
}
