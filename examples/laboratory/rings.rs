use gclab::{Array, Mutator, Nil, OutOfMemory};
use gclab_workloads::{Checksum, Random, Workload};

pub static RINGS: Workload = Workload::new("rings", "nothing but small cycles", 100_000, run);

gclab::record! {
    struct Link { value: u32, next: Option<Link> }
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let rings = Array::<Option<Link>>::new(m, size as usize, Nil)?.root();
    for _ in 0..100 * u64::from(size) {
        let s = m.scope()?;
        let first = Link::new_in(s, random.draw(), Nil)?;
        let second = Link::new_in(s, random.draw(), first)?;
        first.set_next(second);
        let (rings, index) = (rings.get(s), random.below(size));
        sum.fold(rings.get(index).and_then(|old| old.next()).map_or(0, |old| old.value()));
        rings.set(index, second);
    }
    Ok(sum)
}
