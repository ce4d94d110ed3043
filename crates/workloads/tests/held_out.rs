//! The workloads that are held out from tuning do the same work as their Java and C versions.

use gclab::{ByteSize, Heap, collectors};

fn check_on_every_collector(name: &str, checksum: u64, objects: u64) {
    let workload = gclab_workloads::find(name).unwrap();
    for &collector in collectors::ALL {
        let builder = Heap::builder().collector(collector).fixed_size(ByteSize::mib(8));
        let heap = builder.verify(true).stress(1000).build().unwrap();
        let sum = workload.run(&mut heap.attach().unwrap(), workload.small_size, 1).unwrap();
        let allocated = heap.snapshot().allocated_objects;
        assert_eq!((sum, allocated), (checksum, objects), "{}", collector.name);
    }
}

#[test]
fn versioned_map_agrees_with_its_definition() {
    check_on_every_collector("versioned-map", 0x5127_c8ca_e579_c6c9, 27847);
}

#[test]
fn growing_vectors_agrees_with_its_definition() {
    check_on_every_collector("growing-vectors", 0x9e63_9e53_0457_4f25, 12053);
}
