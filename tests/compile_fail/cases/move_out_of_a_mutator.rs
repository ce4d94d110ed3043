use gclab::Heap;

/// The signature under which crates such as `replace_with` move a value out from behind a `&mut`.
fn replace_with<T>(_: &mut T, _: fn(T) -> T) {}

fn main() {
    let mut attachment = Heap::builder().build().unwrap().attach().unwrap();
    replace_with(&mut attachment, |moved| moved);
    replace_with(&mut *attachment, std::convert::identity); //~ E0277
}
