//! Every way of storing a reference keeps a young object that only an old one refers to.

use gclab::{Any, Array, Gc, Mutator, Nil, Root, StackSlot};

use crate::support::*;

/// Around the sizes at which an array is remembered in parts, and at which it is born old.
const LENGTHS: [usize; 9] = [1, 63, 64, 127, 128, 129, 200, 2047, 5000];

gclab::record! {
    struct Holder { required: Node, number: f64, optional: Option<Node>, any: Any }
}

/// Both with the verifier and without: it must not be what keeps the object.
fn each_heap(test: fn(&mut Mutator)) {
    each_collector(move |collector| {
        for verify in [false, true] {
            test(&mut attach(fixed(collector, 2).verify(verify)));
        }
    });
}

/// Stores a young node, after each number of collections that leaves the holder in a new state.
fn check(m: &mut Mutator, store: impl Fn(Gc<Node>), load: impl Fn(&Mutator) -> Option<Gc<Node>>) {
    m.collect();
    for (id, collections) in (100..).zip([1, 4, 2]) {
        store(leaf(m, id));
        for _ in 0..collections {
            m.collect_young();
            churn(m, 20);
            assert_eq!(load(m).map(|node| node.id()), Some(id));
        }
    }
}

#[test]
fn each_kind_of_record_field_keeps_a_young_object() {
    each_heap(|m| {
        let first = leaf(m, 0).root();
        let holder = Holder::new(m, &first, 0.5, Nil, Nil).unwrap().root();
        check(m, |n| holder.get(n.mutator()).set_required(n), |m| Some(holder.get(m).required()));
        check(m, |n| holder.get(n.mutator()).set_optional(n), |m| holder.get(m).optional());
        check(m, |n| holder.get(n.mutator()).set_any(n), |m| holder.get(m).any().cast());
    });
}

#[test]
fn each_kind_of_argument_keeps_a_young_object() {
    let stores: [fn(Gc<Holder>, Gc<Node>); 5] = [
        |holder, node| holder.set_any(Some(node)),
        |holder, node| holder.set_any(node.as_value()),
        |holder, node| holder.set_any(&node.root()),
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
    each_collector(move |collector| {
        let m = &mut attach(fixed(collector, 2).verify(true));
        let first = leaf(m, 0).root();
        let holder = Holder::new(m, &first, 0.5, Nil, Nil).unwrap().root();
        for store in stores {
            check(m, |n| store(holder.get(n.mutator()), n), |m| holder.get(m).any().cast());
        }
    });
}

#[test]
fn any_element_of_an_old_array_keeps_a_young_object() {
    each_heap(|m| {
        for len in LENGTHS {
            let typed = Array::<Option<Node>>::new(m, len, Nil).unwrap().root();
            let any = Array::<Any>::new(m, len, Nil).unwrap().root();
            for at in [0, 63, 64, 128, len - 1].into_iter().filter(|&at| at < len) {
                check(m, |n| typed.get(n.mutator()).set(at, n), |m| typed.get(m).get(at));
                check(m, |n| any.get(n.mutator()).set(at, n), |m| any.get(m).get(at).cast());
            }
        }
    });
}

#[test]
fn a_new_array_keeps_its_young_fill_and_its_first_store() {
    each_heap(|m| {
        for len in LENGTHS {
            m.collect();
            let fill = leaf(m, 1).root();
            let filled = Array::<Node>::new(m, len, &fill).unwrap().root();
            drop(fill);
            let stored: Root<Array<Option<Node>>> = Array::new(m, len, Nil).unwrap().root();
            let node = leaf(m, 2);
            stored.get(node.mutator()).set(len - 1, node);
            for _ in 0..4 {
                m.collect_young();
                churn(m, 20);
                assert!(filled.get(m).iter().all(|node| node.id() == 1));
                assert_eq!(stored.get(m).get(len - 1).map(|node| node.id()), Some(2));
            }
        }
    });
}

#[test]
fn an_object_that_grows_old_keeps_a_younger_one() {
    each_heap(|m| {
        for age in 0..5 {
            let holder = leaf(m, 0).root();
            (0..age).for_each(|_| m.collect_young());
            let node = leaf(m, age);
            holder.get(node.mutator()).set_last(node);
            for _ in 0..5 {
                m.collect_young();
                churn(m, 20);
                assert_eq!(holder.get(m).last().map(|node| node.id()), Some(age));
            }
        }
    });
}

#[test]
fn a_root_or_a_settled_stack_slot_keeps_a_young_object() {
    each_heap(|m| {
        let root: Root<Option<Node>> = m.root(Nil);
        check(m, |n| root.set(n.mutator(), n), |m| root.get(m));

        (0..10).for_each(|_| m.stack().push(Nil));
        check(m, |n| n.mutator().stack().set(3, n), |m| m.stack().get(3).cast());
        let replace_top = |node: Gc<Node>| {
            node.mutator().stack().pop();
            node.mutator().stack().push(node);
        };
        check(m, replace_top, |m| m.stack().get(9).cast());
    });
}
