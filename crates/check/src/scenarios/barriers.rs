//! Every way of storing a reference keeps a young object that only an old one refers to.

use gclab::{Any, Array, ByteSize, Gc, Mutator, Nil, Root, StackSlot};

use super::Scenario;
use crate::fixtures::*;
use crate::subject::Subject;

pub(crate) const ALL: &[Scenario] = &[
    |subject| on_each_heap(subject, record_fields),
    |subject| on_each_heap(subject, arguments),
    |subject| on_each_heap(subject, array_elements),
    |subject| on_each_heap(subject, new_arrays),
    |subject| on_each_heap(subject, ageing_holders),
    |subject| on_each_heap(subject, roots),
];

/// Around the sizes at which an array is remembered in parts, and at which it is born old.
const LENGTHS: [usize; 9] = [1, 63, 64, 127, 128, 129, 200, 2047, 5000];

gclab::record! {
    struct Holder { required: Node, number: f64, optional: Option<Node>, any: Any }
}

/// Both with the verifier and without: it must not be what keeps the object.
fn on_each_heap(subject: &Subject, scenario: fn(&mut Mutator)) {
    for verify in [true, false] {
        scenario(&mut attach(subject.heap(2).verify(verify)));
    }
}

fn collect_young(m: &mut Mutator) {
    m.collect_young();
    churn(m, 20);
}

fn assert_kept(node: Option<Gc<Node>>, id: u32, place: &str) {
    let kept = node.is_some_and(|node| node.id() == id);
    assert!(kept, "a young collection lost a new object whose only path was {place}");
}

/// Stores a young node, after each number of collections that leaves the holder in a new state.
fn check(
    m: &mut Mutator,
    place: &str,
    store: impl Fn(Gc<Node>),
    load: impl Fn(&Mutator) -> Option<Gc<Node>>,
) {
    m.collect();
    for (id, collections) in (100..).zip([1, 4, 2]) {
        store(leaf(m, id));
        for _ in 0..collections {
            collect_young(m);
            assert_kept(load(m), id, place);
        }
    }
}

fn holder(m: &mut Mutator) -> Root<Holder> {
    let first = leaf(m, 0).root();
    fits(Holder::new(m, &first, 0.5, Nil, Nil)).root()
}

fn record_fields(m: &mut Mutator) {
    let (it, place) = (holder(m), "a field of an old record");
    check(m, place, |n| it.get(n.mutator()).set_required(n), |m| Some(it.get(m).required()));
    check(m, place, |n| it.get(n.mutator()).set_optional(n), |m| it.get(m).optional());
    check(m, place, |n| it.get(n.mutator()).set_any(n), |m| it.get(m).any().cast());
}

fn arguments(m: &mut Mutator) {
    let stores: [fn(Gc<Holder>, Gc<Node>); 6] = [
        |holder, node| holder.set_any(Some(node)),
        |holder, node| holder.set_any(node.as_value()),
        |holder, node| holder.set_any(&node.root()),
        |holder, node| _ = holder.compare_exchange_any(holder.any(), node),
        |holder, node| {
            holder.set_any(Nil);
            holder.set_any(node);
        },
        |holder, node| {
            node.mutator().stack().push(node);
            holder.set_any(StackSlot(0));
            node.mutator().stack().truncate(0);
        },
    ];
    let (it, place) = (holder(m), "a field of an old record");
    for store in stores {
        check(m, place, |n| store(it.get(n.mutator()), n), |m| it.get(m).any().cast());
    }
}

fn array_elements(m: &mut Mutator) {
    for len in LENGTHS {
        let typed = fits(Array::<Option<Node>>::new(m, len, Nil)).root();
        let any = fits(Array::<Any>::new(m, len, Nil)).root();
        for at in [0, 63, 64, 128, len - 1].into_iter().filter(|&at| at < len) {
            let place = &format!("element {at} of an old array of {len}");
            check(m, place, |n| typed.get(n.mutator()).set(at, n), |m| typed.get(m).get(at));
            check(m, place, |n| any.get(n.mutator()).set(at, n), |m| any.get(m).get(at).cast());
        }
    }
}

fn new_arrays(m: &mut Mutator) {
    for len in LENGTHS {
        m.collect();
        let fill = leaf(m, 1).root();
        let filled = fits(Array::<Node>::new(m, len, &fill)).root();
        drop(fill);
        let stored = fits(Array::<Option<Node>>::new(m, len, Nil)).root();
        let node = leaf(m, 2);
        stored.get(node.mutator()).set(len - 1, node);
        let place = &format!("a new array of {len}, which may have been born old");
        for _ in 0..4 {
            collect_young(m);
            filled.get(m).iter().for_each(|node| assert_kept(Some(node), 1, place));
            assert_kept(stored.get(m).get(len - 1), 2, place);
        }
    }
}

fn ageing_holders(m: &mut Mutator) {
    for age in 0..5 {
        let holder = leaf(m, 0).root();
        (0..age).for_each(|_| m.collect_young());
        let node = leaf(m, age);
        holder.get(node.mutator()).set_last(node);
        for _ in 0..5 {
            collect_young(m);
            assert_kept(holder.get(m).last(), age, "a record that was promoted before it");
        }
    }
}

fn roots(m: &mut Mutator) {
    let root: Root<Option<Node>> = m.root(Nil);
    check(m, "a root", |n| root.set(n.mutator(), n), |m| root.get(m));

    let place = "a settled slot of the value stack";
    (0..10).for_each(|_| m.stack().push(Nil));
    check(m, place, |n| n.mutator().stack().set(3, n), |m| m.stack().get(3).cast());
    let replace_top = |node: Gc<Node>| {
        node.mutator().stack().pop();
        node.mutator().stack().push(node);
    };
    check(m, place, replace_top, |m| m.stack().get(9).cast());
}

pub(crate) fn young_garbage(subject: &Subject) {
    let heap = subject.heap(16).set("nursery", "256K").verify(true);
    let (mut m, freed) = observe(heap, |collection| collection.freed());
    let old = List::new(&mut m, 1000);
    m.collect();
    churn(&mut m, 8 << 10);
    old.assert_whole(&m);
    // A collector may hold a nursery's worth or two in survivor spaces.
    let freed: ByteSize = freed.try_iter().sum();
    assert!(
        freed > ByteSize::mib(7),
        "a nursery of 256 KiB took 8 MiB of garbage, and {freed} was freed"
    );
}
