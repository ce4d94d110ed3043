use gclab::{Array, ByteSize, Bytes, Mutator, Nil, OutOfMemory};
use gclab_workloads::{Checksum, Param, Params, Random, Workload};

pub static WINDOW: Workload =
    Workload::with_params("window", "the latest messages of a stream", 2_000_000, PARAMS, run);

const PARAMS: &[Param] = &[
    Param::count("kept", "10000", 1..=1_000_000, "the messages in the window"),
    Param::size("message", "256", ByteSize(1)..=ByteSize::mib(1), "the size of a message"),
];

fn run(
    m: &mut Mutator,
    size: u32,
    mut random: Random,
    params: &Params,
) -> Result<Checksum, OutOfMemory> {
    let (kept, length) = (params.count("kept") as usize, params.size("message").bytes() as usize);
    let mut sum = Checksum::default();
    let window = Array::<Option<Bytes>>::new(m, kept, Nil)?.root();
    for index in (0..kept).cycle().take(size as usize) {
        let s = m.scope()?;
        let (message, window) = (Bytes::new_in(s, length, random.draw() as u8)?, window.get(s));
        sum.fold(window.get(index).map_or(0, |old| old.get(0)));
        window.set(index, message);
    }
    Ok(sum)
}
