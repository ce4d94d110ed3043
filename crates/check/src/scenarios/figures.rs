//! The times and counts that collections report.

use std::time::Duration;

use gclab::timing::Phase;

use super::Scenario;
use crate::fixtures::*;
use crate::subject::Subject;

pub(crate) const TIMING: &[Scenario] = &[phases_add_up, empty_window];

fn phases_add_up(subject: &Subject) {
    for verify in [false, true] {
        let heap = subject.heap(2).stress(ONLY_SHARE).verify(verify);
        let (mut m, notes) = observe(heap, |collection| {
            let (times, tree, pause) =
                (&collection.phases, collection.phases.tree(), collection.pause);
            let top = tree.phases().filter(|&phase| tree.parent(phase) == Some(Phase::PAUSE));
            let timed: Duration = top.filter_map(|phase| times.durations(phase).sum()).sum();
            (collection.id, times.verify(pause), timed + times.other(pause), pause)
        });
        let mut kept = [(); 3].map(|()| List::new(&mut m, 0));
        for round in 0..40 {
            kept[round % 3] = List::new(&mut m, 5000);
            churn(&mut m, 700);
        }
        m.collect();
        for (id, nested, sum, pause) in notes.try_iter() {
            nested.unwrap_or_else(|error| panic!("the phases of GC({id}) do not add up: {error}"));
            assert!(
                sum == pause,
                "the phases of GC({id}) come to {sum:?}, in a pause of {pause:?}"
            );
        }

        let snapshot = m.heap().snapshot();
        assert!(snapshot.verification.is_zero() != verify, "verification is not timed apart");
        let rows = snapshot.kinds.iter().flat_map(|kind| &kind.phases);
        let sum: Duration = rows.filter(|row| row.depth == 0).map(|row| row.total).sum();
        let pauses = snapshot.pauses.total;
        assert!(sum == pauses, "the dump's phases come to {sum:?}, and its pauses to {pauses:?}");
    }
}

fn empty_window(subject: &Subject) {
    let m = &mut subject.mutator();
    let fresh = m.heap().snapshot();
    churn(m, 10);
    m.collect();
    m.heap().reset();
    for window in [fresh, m.heap().snapshot()] {
        let dump = window.to_string();
        let counts = (window.allocated_objects, window.freed_objects, window.kinds.len());
        let empty = counts == (0, 0, 0) && window.pauses.total.is_zero();
        let clean =
            dump.contains("Total GC count: 0\n") && !dump.contains("NaN") && !dump.contains("inf");
        assert!(empty && clean, "the dump of a window with no collection is not empty:\n{dump}");
    }
}

/// Each cycle allocates five nodes that die, beside ten that stay.
pub(crate) fn steady(subject: &Subject) {
    const CYCLES: u64 = 20_000;
    let (mut m, notes) = observe(subject.heap(1), |it| (it.objects_after, it.after.bytes()));
    let kept = List::new(&mut m, 10);
    m.collect();
    let first = m.heap().snapshot_and_reset();
    for cycle in 1..=CYCLES {
        List::new(&mut m, 5);
        let full = cycle % 4 == 0;
        if full {
            m.collect()
        } else {
            m.collect_young()
        }
        let (objects, bytes) = notes.try_iter().last().expect("it has collected");
        // A young collection may keep what has died since the last full one.
        assert!(
            (10..=10 + cycle % 4 * 5).contains(&objects) && bytes == objects * NODE_BYTES,
            "collection {cycle} of a steady heap reports {objects} objects and {bytes} bytes, but \
             10 objects of {NODE_BYTES} bytes are live"
        );
    }
    let last = m.heap().snapshot();
    let totals = (last.allocated_objects, last.freed_objects, last.pauses.count);
    assert!(
        totals == (5 * CYCLES, 5 * CYCLES, CYCLES)
            && last.allocated == last.freed
            && (last.used, last.committed, last.side_tables)
                == (first.used, first.committed, first.side_tables),
        "the totals have drifted over {CYCLES} collections of a steady heap:\n{last}"
    );
    kept.assert_whole(&m);
}
