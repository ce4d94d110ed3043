use gclab::{Bytes, Mutator, Root};

fn stale(m: &mut Mutator, root: &Root<Bytes>) -> usize {
    let bytes = root.get(m);
    m.collect(); //~ E0502
    bytes.len()
}

fn main() {}
