//! Each finding, on a run that was made to have that cause.

use std::thread;
use std::time::{Duration, Instant};

use gclab::collectors::{CONCURRENT, MARK_SWEEP, PARALLEL_YOUNG};
use gclab::{HeapBuilder, Mutator};
use gclab_report::{Finding, Format, Topic};

use crate::support::{Recorded, churn, fixed, list};

fn finding(topic: Topic, heap: HeapBuilder, program: impl FnOnce(&mut Mutator)) -> Option<Finding> {
    let mut run = Recorded::new(heap, &[Format::Report]);
    program(&mut run.m);
    run.finish().into_iter().find(|finding| finding.topic == topic)
}

#[track_caller]
fn assert_says(finding: Option<Finding>, parts: &[&str]) {
    let text = finding.unwrap().to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} are not all in:\n{text}");
}

fn collect_a_long_list(m: &mut Mutator) {
    let _list = list(m, 3_000_000).unwrap();
    m.collect();
}

#[test]
fn marking_dominates_a_pause_with_much_live_data() {
    let found = finding(Topic::LongestPause, fixed(MARK_SWEEP, 32).workers(1), collect_a_long_list);
    assert_says(found, &["Object Marking", "GC(0), Full (Explicit)", "Marked Objects: 3,000,000"]);
}

#[test]
fn a_thread_that_is_slow_to_stop_is_named() {
    let found = finding(Topic::LongestPause, fixed(MARK_SWEEP, 1), |m| {
        let (heap, (attached, wait)) = (m.heap().clone(), std::sync::mpsc::channel());
        let dawdle = move || {
            let _mutator = heap.attach().unwrap();
            attached.send(()).unwrap();
            thread::sleep(Duration::from_millis(500));
        };
        thread::Builder::new().name("dawdler".into()).spawn(dawdle).unwrap();
        wait.recv().unwrap();
        m.collect();
    });
    assert_says(found, &["Time To Safepoint took", "waited for dawdler"]);
}

#[test]
fn a_list_cannot_be_shared_so_one_worker_does_it_all() {
    let found = finding(Topic::Workers, fixed(MARK_SWEEP, 32), collect_a_long_list).unwrap();
    assert!(!found.headline.contains("evenly"), "{found}");
    assert_says(Some(found), &["In GC(0)'s Mark"]);
    assert_eq!(finding(Topic::Workers, fixed(MARK_SWEEP, 1).workers(1), Mutator::collect), None);
}

#[test]
fn a_nearly_full_heap_is_blamed_on_its_limit() {
    let found = finding(Topic::Heap, fixed(MARK_SWEEP, 4), |m| churn(m, 3500, 30_000));
    assert_says(found, &["The heap limit is the problem", "`--heap 8M`"]);
}

#[test]
fn objects_that_die_just_after_the_nursery_are_blamed_on_promotion() {
    let heap = fixed(PARALLEL_YOUNG, 16).set("nursery", "256K").set("promotion-age", "0");
    let found = finding(Topic::Heap, heap, |m| churn(m, 500, 50_000));
    assert_says(found, &["Promotion is the problem", "died old", "`--set nursery="]);
}

#[test]
fn a_concurrent_collector_with_no_helper_is_blamed_on_its_stalls() {
    let found = finding(Topic::Heap, fixed(CONCURRENT, 16).workers(1), |m| churn(m, 8000, 100_000));
    assert_says(found, &["allocates faster than the collector marks", "stalls", "of one thread"]);
}

#[test]
fn rare_collections_are_no_problem() {
    let found = finding(Topic::Heap, fixed(MARK_SWEEP, 1), |m| {
        let start = Instant::now();
        churn(m, 1, 2000);
        thread::sleep(25 * start.elapsed());
    });
    assert_says(found, &["Neither promotion nor the heap limit"]);
}

#[test]
fn forced_collections_give_no_verdict_on_the_heap() {
    let found = finding(Topic::Heap, fixed(MARK_SWEEP, 1).stress(100), |m| churn(m, 1, 10));
    assert_says(found, &["It forced 12 of 12 collections"]);
}

#[test]
fn running_out_of_memory_names_the_largest_type() {
    let found = finding(Topic::Heap, fixed(MARK_SWEEP, 1), |m| assert!(list(m, u32::MAX).is_err()));
    assert_says(found, &["memory ran out", "Link makes up 100.0%"]);
}
