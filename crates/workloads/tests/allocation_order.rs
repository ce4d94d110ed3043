//! Each workload allocates the objects of its Java definition, in the same order.
//!
//! A checksum cannot tell whether a parent came before its children, so these digests cover every
//! object, dead or alive, in the order of allocation. The expected ones are from the Java programs.
//! The ordinary programs are left out, since each language has its own strings and collections.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use gclab::{Address, ByteSize, Heap, collectors};
use gclab_heap::record::{Event, Recorder};
use gclab_heap::{Memory, Words};
use gclab_workloads::{ALL, Checksum, ORDINARY};

/// Each workload's name, a size, the number of its objects and their digest, with a seed of 1.
const DEFINITIONS: [(&str, u32, usize, u64); 10] = [
    ("binary-trees", 8, 17646, 0xabcd_f311_2a35_c140),
    ("gcbench", 6, 4655, 0x74c1_d4a4_b17e_6bde),
    ("requests", 100, 31383, 0xec47_2ea7_6a77_7132),
    ("splay", 10, 26881, 0xcc66_aa7b_0bfa_cfa8),
    ("lru-cache", 200, 6016, 0xc07e_7231_09e8_d940),
    ("message-window", 100, 2501, 0x7e66_eed2_549c_6c16),
    ("graph-churn", 500, 5001, 0x0c1c_c4ca_4d56_f831),
    ("long-list", 500, 10500, 0x85e4_df95_4305_78e6),
    ("versioned-map", 500, 12406, 0x3d04_985f_18cd_df38),
    ("growing-vectors", 200, 4748, 0x1fb6_e790_206d_f64f),
];

#[derive(Debug, Default)]
struct Allocations {
    addresses: Mutex<Vec<Address>>,
    /// It is taken as the first collection begins, while no object has been moved or freed.
    digest: OnceLock<u64>,
}

impl Recorder for Allocations {
    fn record(&self, memory: &Memory, event: Event) {
        match event {
            Event::Allocate(span) => self.addresses.lock().unwrap().push(span.start),
            Event::Begin { .. } => {
                self.digest.get_or_init(|| digest(memory, &self.addresses.lock().unwrap()));
            }
            _ => {}
        }
    }
}

/// Folds, for each object, its length or 0 for a record, and the sorted places in the order of
/// allocation of the objects that it refers to. The first object's place is 1.
fn digest(memory: &Memory, addresses: &[Address]) -> u64 {
    let places: HashMap<Address, u64> = addresses.iter().copied().zip(1..).collect();
    let mut sum = Checksum::default();
    for &address in addresses {
        let object = memory.object(address);
        let length = memory.word(address + Words(1)).load(Relaxed);
        sum.fold(if object.header.is_array() { length } else { 0 });
        let targets = object.slots.addresses().filter_map(|slot| memory.load(slot).reference());
        let mut targets: Vec<_> = targets.map(|target| places[&target]).collect();
        targets.sort_unstable();
        targets.into_iter().for_each(|place| sum.fold(place));
    }
    sum.into()
}

#[test]
fn every_workload_allocates_as_its_definition_does() {
    let measure = |(name, size, ..): (&'static str, u32, usize, u64)| {
        let allocations = Arc::new(Allocations::default());
        let builder = Heap::builder().collector(collectors::MARK_SWEEP).workers(1);
        let builder = builder.fixed_size(ByteSize::mib(64)).recorder(allocations.clone());
        let m = &mut builder.build().unwrap().attach().unwrap();
        gclab_workloads::find(name).unwrap().run(m, size, 1).unwrap();
        assert_eq!(allocations.digest.get(), None, "{name} collected before its end");
        m.collect();
        let objects = allocations.addresses.lock().unwrap().len();
        (name, size, objects, *allocations.digest.get().unwrap())
    };
    assert_eq!(DEFINITIONS.map(measure), DEFINITIONS);
    assert_eq!(DEFINITIONS.len() + ORDINARY.len(), ALL.len());
}
