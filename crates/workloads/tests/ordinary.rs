//! The ordinary programs give the checksums of their Java definitions.

use gclab::{ByteSize, Heap, collectors};
use gclab_workloads::{HELD_OUT, ORDINARY, find};

/// Each program's name, its small size, and the checksum that Java gives with a seed of 1.
const DEFINITIONS: [(&str, u32, u64); 8] = [
    ("terms", 100, 0x2a0a_5eeb_38c4_3599),
    ("ropes", 200, 0x973e_0e63_75d6_310d),
    ("interpreter", 2, 0x0000_01f5_da94_5b69),
    ("json", 10, 0x28fb_f897_6920_6559),
    ("routes", 900, 0x0023_2af6_072c_b768),
    ("text-index", 40, 0xc9f2_6eff_ed92_cc3a),
    ("order-book", 200, 0x108e_83f6_4eed_f048),
    ("type-checker", 10, 0xce26_4e7f_8f29_baa2),
];

#[test]
fn every_program_agrees_with_its_definition_on_every_collector() {
    for (name, size, checksum) in DEFINITIONS {
        let workload = find(name).unwrap();
        assert_eq!(workload.small_size, size, "{name}");
        for &collector in collectors::ALL {
            let builder = Heap::builder().collector(collector).fixed_size(ByteSize::mib(32));
            let heap = builder.verify(true).stress(2000).build().unwrap();
            let sum = workload.run(&mut heap.attach().unwrap(), size, 1);
            assert_eq!(sum, Ok(checksum), "{name} on {}", collector.name);
        }
    }
}

#[test]
fn every_program_runs_at_its_least_size() {
    let m = &mut Heap::builder().build().unwrap().attach().unwrap();
    for workload in ORDINARY.iter().map(|name| find(name).unwrap()) {
        workload.run(m, *workload.sizes.start(), 1).unwrap();
    }
}

#[test]
fn the_lists_name_real_workloads() {
    assert_eq!(ORDINARY, DEFINITIONS.map(|(name, ..)| name));
    assert!(HELD_OUT.iter().all(|name| find(name).is_some()));
}
