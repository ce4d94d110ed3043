use gclab::{Bytes, Mutator, Root};

fn stale(m: &mut Mutator, root: &Root<Bytes>) -> usize {
    let bytes = root.get(m);
    m.collect();
    bytes.len()
}

fn main() {}
