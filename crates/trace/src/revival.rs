//! Tracing on from the objects that weak processing decides to keep.

use gclab_heap::{Access, Address, Memory, Pause, Scope, Survivors, Tally, WeakPhases, Words};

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
    let mut revival =
        Revival { memory: pause.memory, visitor, grey: Grey::default(), kept: Words::ZERO };
    pause.weak.process(pause, phases, scope, &mut revival);
    (revival.visitor.finish(Access::Exclusive), revival.visitor)
}

/// The collecting thread, alone, after the other workers have finished.
struct Revival<'a, V> {
    memory: &'a Memory,
    visitor: V,
    grey: Grey,
    kept: Words,
}

impl<V: Visitor> Survivors for Revival<'_, V> {
    fn find(&self, object: Address) -> Option<Address> {
        self.visitor.survivor(object)
    }

    fn keep(&mut self, object: Address, reached: &mut dyn FnMut(Address)) -> Address {
        let Revival { memory, visitor, kept, .. } = self;
        let mut reporter = Reporter { memory, visitor, kept, reached };
        let visit = reporter.visit(object, Access::Exclusive);
        self.grey.push_slots(visit.slots);
        while self.grey.len() > 0 {
            self.grey.drain(self.memory, &mut reporter, Access::Exclusive, usize::MAX);
        }
        visit.address
    }

    fn kept(&self) -> Words {
        self.kept
    }
}

/// A visitor that also reports what it visits.
struct Reporter<'a, V> {
    memory: &'a Memory,
    visitor: &'a mut V,
    kept: &'a mut Words,
    reached: &'a mut dyn FnMut(Address),
}

impl<V: Visitor> Visitor for Reporter<'_, V> {
    fn wants(&self, object: Address) -> bool {
        self.visitor.wants(object)
    }

    fn visit(&mut self, object: Address, access: Access) -> Visit {
        let was_dead = self.visitor.survivor(object).is_none();
        let visit = self.visitor.visit(object, access);
        (self.reached)(object);
        if was_dead {
            *self.kept += self.memory.object(visit.address).size;
        }
        visit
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
