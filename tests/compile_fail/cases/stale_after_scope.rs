use gclab::{Bytes, Mutator};

fn stale(m: &mut Mutator) -> usize {
    let first = Bytes::new_in(m.scope().unwrap(), 8, 0).unwrap();
    m.scope().unwrap(); //~ E0499
    first.len()
}

fn collected(m: &mut Mutator) -> usize {
    let s = m.scope().unwrap();
    m.collect(); //~ E0499
    Bytes::new_in(s, 8, 0).unwrap().len()
}

fn main() {}
