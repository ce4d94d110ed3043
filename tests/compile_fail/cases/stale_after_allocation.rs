use gclab::{Bytes, Mutator};

fn stale(m: &mut Mutator) -> usize {
    let first = Bytes::new(m, 8, 0).unwrap();
    Bytes::new(m, 8, 0).unwrap(); //~ E0499
    first.len()
}

fn main() {}
