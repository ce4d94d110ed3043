//! Bump spaces, and the buffers that workers copy into.

use std::thread;

use gclab_heap::{Access, BumpSpace, CopyBuffer, Memory, Request, Span, Words};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

fn space(len: u32) -> BumpSpace {
    BumpSpace::new(Span::new(Memory::START, Words(len)))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn take_gives_what_is_wanted_or_a_rest_that_meets_the_need(
        len in 0..2000u32,
        requests in vec((1..100u32, 0..200u32), 0..50),
    ) {
        let (mut space, mut used) = (space(len), 0);
        for (need, want) in requests {
            let given = want.max(need).min(len - used);
            let expected = Span::new(Memory::START + Words(used), Words(given));
            let run = space.take(Request::new(Words(need), Words(want)));
            assert_eq!(run, (given >= need).then_some(expected));
            used += run.map_or(0, |run| run.len().0);
            assert_eq!((space.used().len().0, space.unused().len().0), (used, len - used));
        }
    }

    #[test]
    fn copy_buffers_waste_no_more_than_they_promise(
        len in 1000..200_000u32,
        workers in 1..20usize,
        copies in vec((0..20usize, prop_oneof![20 => 1..12u32, 4 => 1..200u32, 1 => 1..5000u32]), 1..200),
    ) {
        let space = space(len);
        let access = if workers == 1 { Access::Exclusive } else { Access::Shared };
        let mut buffers = vec![CopyBuffer::new(&space, workers); workers];
        let (mut room, mut objects) = (len - len / CopyBuffer::WASTE_RATIO, Vec::new());
        for &(worker, size) in copies.iter().cycle() {
            let size = Words(size.min(room));
            let address = buffers[worker % workers].allocate(size, access);
            objects.push(Span::new(address.expect("the promised room is not there"), size));
            room -= size.0;
            if room == 0 {
                break;
            }
        }
        buffers.iter_mut().for_each(|buffer| buffer.finish(access));
        assert_disjoint_within(objects, space.used());
    }
}

#[test]
fn freeing_poisons_only_what_was_used_above_the_new_top() {
    let (memory, mut space) = (memory(), space(100));
    let [_, freed] = [10, 20].map(|len| space.take(Request::exactly(Words(len))).unwrap());
    space.free_from(freed.start, &memory);
    let poisoned = space.span().addresses().filter(|&word| memory.load(word).0 == Memory::POISON);
    assert!(poisoned.eq(freed.addresses()));
    assert_eq!(space.top(), freed.start);
}

#[test]
fn the_end_moves_but_never_below_the_top() {
    let mut space = space(100);
    let used = space.take(Request::exactly(Words(30))).unwrap();
    assert_eq!(space.set_end(Memory::START), Span::new(used.end, Words(70)));
    assert_eq!(space.span(), used);
    assert!(space.set_end(used.end + Words(500)).is_empty());
    assert_eq!(space.unused().len(), Words(500));
}

#[test]
fn only_the_last_buffer_gives_back_its_rest() {
    let space = space(100_000);
    let mut buffers = [(); 2].map(|()| CopyBuffer::new(&space, 2));
    let [_, last] = buffers.each_mut().map(|buffer| buffer.allocate(Words(5), Access::Shared));
    buffers.iter_mut().for_each(|buffer| buffer.finish(Access::Shared));
    assert_eq!(space.top(), last.unwrap() + Words(5));
}

#[test]
fn racing_workers_never_get_the_same_words() {
    for _ in 0..20 {
        let space = space(200_000);
        let buffer = CopyBuffer::new(&space, 256);
        let fill = || {
            let mut buffer = buffer.clone();
            let sizes = (1..9).map(Words).cycle();
            let copy = |size| Some(Span::new(buffer.allocate(size, Access::Shared)?, size));
            sizes.map_while(copy).collect::<Vec<_>>()
        };
        let objects = thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(fill)).map(|worker| worker.join().unwrap()).concat()
        });
        assert!(space.unused().len() < Words(8));
        assert_disjoint_within(objects, space.span());
    }
}
