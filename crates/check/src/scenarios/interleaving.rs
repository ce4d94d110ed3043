//! A mutator's steps between those of a concurrent cycle. With one worker they repeat exactly.

use gclab::{Attachment, Gc, Mutator, Nil, Root, Weak};

use super::Scenario;
use crate::fixtures::*;
use crate::subject::Subject;

pub(crate) const STORES: &[Scenario] = &[moved_reference, new_object];
pub(crate) const WEAK: &[Scenario] = &[weak_read, weak_release];

/// The nodes of the list that a cycle has to get through.
const LEN: u32 = 12;
/// Enough steps for two cycles, even at one object a step.
const STEPS: u32 = 4 * LEN;
const MARKED_ID: u32 = 7777;

/// Runs `test` on a list for each number of steps that can have been taken over it.
fn after_each_step<T>(
    subject: &Subject,
    prepare: impl Fn(&mut Mutator, &List) -> T,
    test: impl Fn(&mut Attachment, &List, T, u32),
) {
    for steps in 0..2 * LEN {
        let mut m = attach(subject.heap(1).workers(1));
        let list = List::new(&mut m, LEN);
        let prepared = prepare(&mut m, &list);
        (0..steps).for_each(|_| m.collect_step());
        test(&mut m, &list, prepared, steps);
    }
}

/// Ends the cycle, and tells whether the list's head keeps its node throughout. Freed memory is
/// overwritten after each step, before the next cycle could find a lost object again.
fn head_keeps_it(m: &mut Mutator, list: &List) -> bool {
    (0..2 * LEN).all(|_| {
        m.collect_step();
        churn(m, 32);
        ends(m, list)[0].first().is_some_and(|node| node.id() == MARKED_ID)
    })
}

fn ends<'m>(m: &'m Mutator, list: &List) -> [Gc<'m, Node>; 2] {
    let nodes = || std::iter::successors(list.head.get(m), |node| node.last());
    [nodes().next(), nodes().last()].map(|node| node.expect("the list is not empty"))
}

/// A node with kilobytes of garbage on both sides, so that its memory is reused if it is lost.
fn lone_node(m: &mut Mutator) -> Root<Node> {
    churn(m, 8);
    let node = leaf(m, MARKED_ID).root();
    churn(m, 8);
    node
}

fn moved_reference(subject: &Subject) {
    let hang_on_tail = |m: &mut Mutator, list: &List| {
        let node = lone_node(m);
        ends(m, list)[1].set_first(&node);
    };
    after_each_step(subject, hang_on_tail, |m, list, (), steps| {
        let [head, tail] = ends(m, list);
        head.set_first(tail.first());
        tail.set_first(Nil);
        assert!(
            head_keeps_it(m, list),
            "an object was lost. After step {steps} of a cycle its only reference was moved from the \
             end of a list to the head, which the marking had passed: the barrier must shade it"
        );
    });
}

fn new_object(subject: &Subject) {
    after_each_step(
        subject,
        |_, _| (),
        |m, list, (), steps| {
            let node = lone_node(m);
            ends(m, list)[0].set_first(&node);
            drop(node);
            assert!(
                head_keeps_it(m, list),
                "an object that was allocated after step {steps} of a cycle was lost: is it born marked?"
            );
        },
    );
}

fn weakly_held(m: &mut Mutator, _: &List) -> Root<Weak<Node>> {
    let target = lone_node(m);
    fits(Weak::<Node>::new(m, &target)).root()
}

fn weak_read(subject: &Subject) {
    after_each_step(subject, weakly_held, |m, list, weak, steps| {
        let Some(target) = weak.get(m).target() else { return };
        ends(m, list)[0].set_first(target);
        assert!(
            head_keeps_it(m, list) && !weak.get(m).is_cleared(),
            "a weak reference was read after step {steps} of a cycle, and its target still died: \
             `Barrier::after_weak_read` must shade it"
        );
    });
}

fn weak_release(subject: &Subject) {
    after_each_step(subject, weakly_held, |m, _, weak, steps| {
        drop(weak);
        (0..STEPS).for_each(|_| m.collect_step());
        let figures = m.heap().snapshot();
        let left = figures.allocated_objects - figures.freed_objects;
        assert!(
            left == LEN.into(),
            "a weak reference was dropped after step {steps} of a cycle, and {STEPS} more steps left \
             {left} objects, of which {LEN} are reachable"
        );
    });
}
