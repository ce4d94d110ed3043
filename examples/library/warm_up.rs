//! Measures each collector after a warm-up, which a reset leaves out of the figures.

use gclab::{ByteSize, Heap, collectors};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let splay = gclab_workloads::find("splay").expect("it is bundled");
    for &collector in collectors::ALL {
        let heap = Heap::builder().collector(collector).fixed_size(ByteSize::mib(8)).build()?;
        let m = &mut heap.attach()?;

        splay.run(m, 400, 1)?;
        let warm_up = heap.snapshot_and_reset();
        splay.run(m, 400, 1)?;
        let measured = heap.snapshot();

        assert_eq!(measured.allocated_objects, warm_up.allocated_objects);
        println!(
            "{:15} {:.1?} cold and {:.1?} warm, with a longest pause of {:.1?}",
            collector.name, warm_up.window.length, measured.window.length, measured.pauses.max
        );
    }
    Ok(())
}
