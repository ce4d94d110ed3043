//! The mark bitmap and its markers.

use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use gclab_heap::{
    Access, Address, Layout, MarkBitmap, Memory, Setup, Span, Tally, TypeInfo, Words,
};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

static RAW: TypeInfo = TypeInfo::new("Raw", Layout::RawArray { element_bytes: 1 });

/// Neighbours and strangers, within one cell and across several.
fn objects() -> impl Strategy<Value = Vec<Span>> {
    let gap = prop_oneof![3 => Just(0), 1 => 0..150u32];
    let size = prop_oneof![4 => 2..9u32, 1 => 60..70u32, 1 => 2..300u32];
    vec((gap, size), 1..100).prop_map(|layout| lay_out(&layout))
}

fn heap_with(objects: &[Span]) -> (Memory, MarkBitmap) {
    let memory = memory();
    for object in objects {
        memory.set_header(object.start, RAW.header());
        memory.word(object.start + Words(1)).store((object.len().0 - 2) * 4, Relaxed);
    }
    let marks = MarkBitmap::new(&mut Setup::new(memory.clone(), memory.span().len())).unwrap();
    (memory, marks)
}

fn mark_all<'a>(
    (memory, marks): &(Memory, MarkBitmap),
    objects: impl Iterator<Item = &'a Span>,
    access: Access,
) -> Tally {
    let mut marker = marks.marker(memory);
    for object in objects {
        marker.mark(object.start, access);
    }
    marker.finish(access)
}

fn assert_exactly_marked(heap: &(Memory, MarkBitmap), objects: &[Span], tally: Tally) {
    let marked = heap.1.marked_runs(heap.0.span()).flat_map(Span::addresses);
    assert!(marked.eq(objects.iter().flat_map(|object| object.addresses())));
    let words = objects.iter().map(|object| object.len()).sum();
    assert_eq!(tally, Tally { objects: objects.len() as u32, words });
    assert_eq!(heap.1.count(heap.0.span()), words);
}

/// The longest runs of the words of `span` that are `wanted`, found one word at a time.
fn runs(span: Span, wanted: impl Fn(Address) -> bool) -> Vec<Span> {
    let words: Vec<_> = span.addresses().filter(|&word| wanted(word)).collect();
    let runs = words.chunk_by(|&word, &next| word + Words(1) == next);
    runs.map(|run| Span::new(run[0], Words(run.len() as u32))).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_object_is_marked_once_and_whole(
        objects in objects(),
        visits in vec(0..100usize, 0..200),
        access in prop_oneof![Just(Access::Exclusive), Just(Access::Shared)],
    ) {
        let heap = heap_with(&objects);
        let (mut marker, mut marked) = (heap.1.marker(&heap.0), Vec::new());
        for object in visits.iter().map(|visit| objects[visit % objects.len()]) {
            let expected = (!marked.contains(&object)).then_some(object);
            assert_eq!(marker.mark(object.start, access).map(|new| new.span()), expected);
            marked.extend(expected);
        }
        marked.sort();
        assert_exactly_marked(&heap, &marked, marker.finish(access));
    }

    #[test]
    fn interleaved_markers_count_each_object_once(
        objects in objects(),
        visits in vec((0..3usize, 0..3usize), 0..300),
    ) {
        let heap = heap_with(&objects);
        let (mut markers, mut marked) = ([(); 3].map(|()| heap.1.marker(&heap.0)), Vec::new());
        // They move through the heap together, so that they often hold the same cell.
        for (step, (marker, ahead)) in visits.into_iter().enumerate() {
            let object = objects[(step / 3 + ahead) % objects.len()];
            markers[marker].mark(object.start, Access::Shared);
            marked.push(object);
        }
        marked.sort();
        marked.dedup();
        let tally = markers.iter_mut().map(|marker| marker.finish(Access::Shared)).sum();
        assert_exactly_marked(&heap, &marked, tally);
    }

    #[test]
    fn searches_agree_with_a_word_by_word_scan(
        objects in objects(),
        start in 0..1500u32,
        len in 0..1500u32,
    ) {
        let heap = heap_with(&objects);
        mark_all(&heap, objects.iter(), Access::Exclusive);
        let (marks, span) = (&heap.1, Span::new(Memory::START + Words(start), Words(len)));
        let live = |word| objects.iter().any(|object| object.contains(word));
        let (marked, unmarked) = (runs(span, live), runs(span, |word| !live(word)));

        assert_eq!(marks.marked_runs(span).collect::<Vec<_>>(), marked);
        assert_eq!(marks.unmarked_runs(span).collect::<Vec<_>>(), unmarked);
        assert_eq!(marks.next_marked(span), marked.first().map_or(span.end, |run| run.start));
        assert_eq!(marks.next_unmarked(span), unmarked.first().map_or(span.end, |run| run.start));
        // It reads whole cells, so marks just beyond the span may raise it.
        let last = marked.last().map_or(span.start, |run| run.end);
        assert!((last..=span.end).contains(&marks.marked_end(span)));
        assert_eq!(marks.marked_end(heap.0.span()), objects.last().unwrap().end);
    }

    #[test]
    fn setting_and_unsetting_are_exact(layout in vec((0..100u32, 0..300u32), 1..20)) {
        let (spans, (_, marks)) = (lay_out(&layout), heap_with(&[]));
        let all = Span::new(Memory::START, Words(8200));
        for marked in [true, false] {
            marks.set(all, !marked);
            spans.iter().for_each(|&span| marks.set(span, marked));
            for word in all.addresses() {
                let is_set = spans.iter().any(|span| span.contains(word));
                prop_assert_eq!(marks.is_marked(word), is_set == marked);
            }
        }
    }

    #[test]
    fn filling_is_exact_and_clearing_takes_whole_cells(len in 1..500u32, cleared in 1..500u32) {
        let (memory, marks) = heap_with(&[]);
        let filled = Span::new(Memory::START, Words(len));
        marks.fill(filled);
        assert_eq!(marks.marked_runs(memory.span()).collect::<Vec<_>>(), [filled]);
        marks.clear(Span::new(Memory::START, Words(cleared)));
        let widened = cleared.next_multiple_of(MarkBitmap::CELL.0);
        assert_eq!(marks.count(memory.span()), Words(len.saturating_sub(widened)));
    }
}

#[test]
fn racing_threads_count_each_object_once() {
    let layout: Vec<_> = (0..20_000).map(|index| (index % 2, 2 + index % 17)).collect();
    let objects = lay_out(&layout);
    for _ in 0..20 {
        let heap = heap_with(&objects);
        let tally = thread::scope(|scope| {
            let mark = || mark_all(&heap, objects.iter(), Access::Shared);
            [(); 3].map(|()| scope.spawn(mark)).map(|marker| marker.join().unwrap())
        });
        assert_exactly_marked(&heap, &objects, tally.into_iter().sum());
    }
}
