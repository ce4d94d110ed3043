//! How much of a heap the bundled collectors can use.

use gclab::{Array, ByteSize};

use crate::support::*;

#[test]
fn small_objects_can_fill_nearly_the_whole_heap() {
    each_collector(|collector| {
        for workers in [1, 8] {
            let m = &mut attach(fixed(collector, 1).workers(workers).stress(ONLY_SHARE));
            let error = List::new(m, 0).fill_heap(m);
            assert_eq!(error.requested.bytes(), NODE_BYTES);
            assert!(error.live.bytes() > usable(collector, ByteSize::mib(1)) * 9 / 10, "{error}");
        }
    });
}

#[test]
fn one_object_can_take_nearly_the_whole_heap() {
    each_collector(|collector| {
        let growing = fixed(collector, 1).growing_to(ByteSize::mib(48));
        for heap in [fixed(collector, 1).verify(true), fixed(collector, 16), growing] {
            let m = &mut attach(heap);
            let len = (usable(collector, m.heap().limit()) * 95 / 100 / 4) as usize;
            for fill in [1, 2] {
                churn(m, 300);
                let array = Array::<u32>::new(m, len, fill).unwrap().root();
                churn(m, 300);
                m.collect_young();
                assert_eq!(live_objects(m), 1);
                assert!(array.get(m).iter().eq(std::iter::repeat_n(fill, len)));
            }
        }
    });
}
