//! The report's text. A browser opens it in `tests/browser`.

use gclab::collectors::{IMMIX, MARK_SWEEP, PARALLEL_YOUNG};
use gclab::{CollectorSpec, Object};
use gclab_heap::{Layout, TypeInfo};
use gclab_report::Format;

use crate::support::{Recorded, fixed};

const MARKUP: &str = "</script><img src=x>";

struct Hostile;

impl Object for Hostile {
    fn info() -> &'static TypeInfo {
        static INFO: TypeInfo = TypeInfo::new(MARKUP, Layout::Record(&[]));
        &INFO
    }
}

#[test]
fn names_stay_text() {
    let mut run = Recorded::new(fixed(MARK_SWEEP, 1), &[Format::Report]);
    let _kept = gclab::Array::<Option<Hostile>>::new(&mut run.m, 1, gclab::Nil).unwrap().root();
    run.m.collect();
    run.recording.finish(run.m.heap(), MARKUP, Some(MARKUP)).unwrap();
    let page = run.read(Format::Report);
    assert_eq!(page.matches("&#60;/script&#62;&#60;img src=x&#62;").count(), 4);
    assert!(!page.contains("<img"));
}

fn page_of(collector: CollectorSpec, workers: usize, collections: usize) -> String {
    let mut run = Recorded::new(fixed(collector, 1).workers(workers), &[Format::Report]);
    for index in 0..collections {
        if index == collections / 3 { run.m.collect() } else { run.m.collect_young() }
    }
    run.finish();
    run.read(Format::Report)
}

#[test]
fn every_pause_of_a_short_run_can_be_picked() {
    assert_eq!(page_of(MARK_SWEEP, 2, 2048).matches(r#""caption":"#).count(), 2048);
}

#[test]
fn a_long_run_is_thinned_but_keeps_its_totals_and_its_rare_pauses() {
    // Its one full collection has no rival of the same kind, however long each takes.
    let page = page_of(PARALLEL_YOUNG, 1, 20_000);
    assert!(page.contains("<strong>20,000</strong> collections"));
    assert!(page.contains(r#""caption":"GC(6666) "#));
    assert!((1000..=4096).contains(&page.matches(r#""caption":"#).count()));
}

#[test]
fn a_heap_that_did_nothing_has_a_page_with_no_undefined_figure() {
    let page = page_of(IMMIX, 1, 0);
    assert!(page.contains("nothing was collected"));
    assert!(!page.contains("NaN") && !page.contains("inf%"));
}
