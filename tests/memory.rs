//! What the process really holds. This is one test in a program of its own, since others would
//! disturb the figure.
#![cfg(target_os = "linux")]

use gclab::{ByteSize, Bytes, Heap, collectors};

fn resident() -> ByteSize {
    ByteSize(memory_stats::memory_stats().unwrap().physical_mem as u64)
}

#[test]
fn memory_follows_what_heaps_hold() {
    small_heaps_take_little();
    memory_stays_flat_on_a_steady_heap_and_goes_back_to_the_system_when_the_live_data_shrinks();
}

fn small_heaps_take_little() {
    for &collector in collectors::ALL {
        let before = resident();
        let small_heap = |_| {
            let heap = Heap::builder().collector(collector).build().unwrap();
            let kept = Bytes::new(&mut heap.attach().unwrap(), 100, 1).unwrap().shared_root();
            heap.collect().unwrap();
            (heap, kept)
        };
        let _heaps: Vec<_> = (0..50).map(small_heap).collect();
        let each = ByteSize(resident().saturating_sub(before).bytes() / 50);
        assert!(each < ByteSize(512 << 10), "a heap of {} takes {each}", collector.name);
    }
}

fn memory_stays_flat_on_a_steady_heap_and_goes_back_to_the_system_when_the_live_data_shrinks() {
    for &collector in collectors::ALL {
        let (heap, name) =
            (Heap::builder().collector(collector).workers(2).build().unwrap(), collector.name);
        let m = &mut heap.attach().unwrap();
        let mut after_cycles = |cycles| {
            for cycle in 0..cycles {
                Bytes::new(m, 100, 0).unwrap().identity_hash();
                if cycle % 4 == 0 { m.collect() } else { m.collect_young() }
            }
            resident()
        };
        let (early, late) = (after_cycles(1000), after_cycles(100_000));
        assert!(late < early + ByteSize::mib(1), "{name} crept from {early} to {late}");

        let mut blocks: Vec<_> =
            (0..150_000).map(|_| Bytes::new(m, 1000, 7).unwrap().root()).collect();
        assert!(resident() > late + ByteSize::mib(140));
        // The last is the highest, and would pin a heap that could only shrink from its top.
        let last = blocks.pop().unwrap();
        drop(blocks);
        m.collect();
        for _ in 0..200_000 {
            Bytes::new(m, 1000, 0).unwrap();
        }
        assert!(resident() < late + ByteSize::mib(56), "{name} holds {} after {late}", resident());
        assert_eq!(last.get(m).to_vec(), [7; 1000]);
    }
}
