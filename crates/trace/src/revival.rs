//! Tracing on from the objects that weak processing decides to keep.

use gclab_heap::{Access, Address, Memory, Pause, Scope, Survivors, Tally, WeakPhases};

use crate::grey::Grey;
use crate::{Visit, Visitor};

/// Processes the weak tables after a trace, with a fresh `visitor` for what that keeps. Gives the
/// visitor and its tally. [`Trace`](crate::Trace) does this by itself.
pub fn process_weak_tables<V: Visitor>(
    pause: &Pause,
    phases: &WeakPhases,
    scope: Scope,
    visitor: V,
) -> (Tally, V) {
    let mut revival = Revival { memory: pause.memory, visitor, grey: Grey::default() };
    pause.weak.process(pause, phases, scope, &mut revival);
    (revival.visitor.finish(Access::Exclusive), revival.visitor)
}

/// The collecting thread, alone, after the other workers have finished.
struct Revival<'a, V> {
    memory: &'a Memory,
    visitor: V,
    grey: Grey,
}

impl<V: Visitor> Survivors for Revival<'_, V> {
    fn find(&self, object: Address) -> Option<Address> {
        self.visitor.survivor(object)
    }

    fn keep(&mut self, object: Address, reached: &mut dyn FnMut(Address)) -> Address {
        let mut reporter = Reporter { visitor: &mut self.visitor, reached };
        let visit = reporter.visit(object, Access::Exclusive);
        self.grey.push_slots(visit.slots);
        while self.grey.len() > 0 {
            self.grey.drain(self.memory, &mut reporter, Access::Exclusive, usize::MAX);
        }
        visit.address
    }
}

/// A visitor that also reports what it visits.
struct Reporter<'a, V> {
    visitor: &'a mut V,
    reached: &'a mut dyn FnMut(Address),
}

impl<V: Visitor> Visitor for Reporter<'_, V> {
    fn wants(&self, object: Address) -> bool {
        self.visitor.wants(object)
    }

    fn visit(&mut self, object: Address, access: Access) -> Visit {
        (self.reached)(object);
        self.visitor.visit(object, access)
    }

    fn survivor(&self, object: Address) -> Option<Address> {
        self.visitor.survivor(object)
    }

    fn slot_updated(&mut self, slot: Address, target: Address) {
        self.visitor.slot_updated(slot, target);
    }

    fn finish(&mut self, access: Access) -> Tally {
        self.visitor.finish(access)
    }
}
