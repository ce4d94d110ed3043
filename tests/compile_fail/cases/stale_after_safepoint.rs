use gclab::Mutator;

fn stale(m: &mut Mutator) -> bool {
    let value = m.stack().get(0);
    m.safepoint(); //~ E0502
    value.is_nil()
}

fn main() {}
