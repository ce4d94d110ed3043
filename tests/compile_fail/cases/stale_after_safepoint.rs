use gclab::Mutator;

fn stale(m: &mut Mutator) -> bool {
    let value = m.stack().get(0);
    m.safepoint();
    value.is_nil()
}

fn main() {}
