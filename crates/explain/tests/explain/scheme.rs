//! Scheme programs are drawn without the language's own objects.

use gclab::collectors;
use gclab_explain::{Error, Fate, Program, Recording};

fn record(text: &str, collector: gclab::CollectorSpec) -> Result<Recording, Error> {
    Recording::new(&Program::scheme("test.scm", text)?, &collector.into())
}

#[test]
fn the_manuals_program_keeps_its_list_and_loses_its_ring_on_every_collector() {
    let manual = include_str!("../../../../docs/explain.md");
    let text = manual.split("```scheme").nth(1).unwrap().split("```").next().unwrap();
    for &collector in collectors::ALL {
        let recording = record(text, collector).unwrap();
        assert_eq!((recording.fault(), recording.unseen_writes()), (None, 0));
        let objects = recording.frames().last().unwrap().objects.iter();
        let mut fates: Vec<_> = objects.map(|it| (&*it.summary, it.fate == Fate::Kept)).collect();
        fates.sort_unstable();
        assert_eq!(fates, [("car=1", true), ("car=2", true), ("car=3", false), ("car=4", false)]);
    }
}

#[test]
fn a_program_that_cannot_be_drawn_says_why() {
    for (text, reason) in [
        ("(display 1)", "never collects"),
        ("(let loop ((all '())) (loop (cons 1 all)))", "too large to draw"),
        ("(collect) (vector-ref (vector) 1)", "test.scm:1"),
    ] {
        let error = record(text, collectors::DEFAULT).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}
