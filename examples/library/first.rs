//! A first program: builds a list, drops half of it, and collects.

use gclab::{Heap, Nil, Root};

gclab::record! {
    struct Cell { value: i32, rest: Option<Cell> }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let heap = Heap::builder().build()?;
    let m = &mut heap.attach()?;

    let list: Root<Option<Cell>> = m.root(Nil);
    for value in 0..1000 {
        let s = m.scope()?; // may collect, so only roots last from one scope to the next
        list.set(s, Cell::new_in(s, value, list.get(s))?);
    }

    // Nothing here allocates, so these references need no roots.
    let mut cells = std::iter::successors(list.get(m), |cell| cell.rest());
    cells.nth(499).expect("the list is longer").set_rest(Nil);

    m.collect();
    assert_eq!(heap.snapshot().freed_objects, 500);
    println!("{}", heap.snapshot());
    Ok(())
}
