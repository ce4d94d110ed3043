//! Walks a heap and its model together, and explains the first difference.

use gclab::{Feature, Value};
use gclab_heap::{Memory, Slot};
use rustc_hash::FxHashMap;

use super::interpreter::Interpreter;
use super::model::{Id, Reachable, Via};
use super::{Operand, objects};
use crate::{Fault, FaultKind};

/// Each reachable object, as the heap has it.
type Found<'m> = FxHashMap<Id, Value<'m>>;

pub(super) struct Comparison<'m> {
    run: &'m Interpreter,
    reachable: Reachable,
    found: Found<'m>,
    /// Whether the last collection was asked to find all garbage.
    full: bool,
}

impl<'m> Comparison<'m> {
    pub(super) fn run(run: &'m Interpreter, full: bool) -> Result<Found<'m>, Fault> {
        let mut this =
            Comparison { run, reachable: run.model.reachable(), found: Found::default(), full };
        this.find_objects()?;
        for (index, &expected) in run.model.stack.iter().enumerate() {
            this.check_slot(Via::Stack(index), expected, run.mutator.stack().get(index))?;
        }
        this.reachable.order.iter().try_for_each(|&id| this.check_slots(id))?;
        Ok(this.found)
    }

    /// Follows one path to each object.
    fn find_objects(&mut self) -> Result<(), Fault> {
        let mut occupants = FxHashMap::default();
        for &id in &self.reachable.order {
            let via = self.reachable.via[&id];
            let value = self.read(via)?;
            self.check_object(via, id, value)?;
            if let Some(other) = occupants.insert(value.address(), id) {
                let (name, other) = (self.name(id), self.name(other));
                let problem = format!("{name} and {other} are two objects, but have one address");
                let hint = "was a slot given another object's new address?";
                return Err(self.fault(FaultKind::Changed, via, problem, hint));
            }
            self.found.insert(id, value);
        }
        Ok(())
    }

    fn read(&self, via: Via) -> Result<Value<'m>, Fault> {
        let (holder, value) = match via {
            Via::Root(id) => return Ok(self.run.rooted(id)),
            Via::Stack(index) => return Ok(self.run.mutator.stack().get(index)),
            Via::Slot(holder, index) => (holder, objects::read(self.found[&holder], index)),
            Via::Key(holder) => (holder, objects::key(self.found[&holder])),
        };
        value.ok_or_else(|| {
            let key = self.name(self.run.model.objects[holder].key.unwrap_or(holder));
            let problem =
                format!("{} was cleared, but {key} is still reachable", self.name(holder));
            let hint = "process the weak tables after tracing, and have `Survivors::find` give the \
                        address of every object that is kept";
            self.fault(FaultKind::Weak, via, problem, hint)
        })
    }

    fn check_slots(&self, id: Id) -> Result<(), Fault> {
        let object = &self.run.model.objects[id];
        match object.key {
            Some(key) if !self.reachable.contains(key) => return self.check_dead_key(id, key),
            Some(key) => {
                self.check_slot(Via::Key(id), Operand::Object(key), self.read(Via::Key(id))?)?;
            }
            None => {}
        }
        // Most of a long array holds its fill, which need be checked only once.
        let (holder, mut previous) = (self.found[&id], None);
        for index in 0..object.slots() {
            let both = (object.slot(index), objects::read(holder, index));
            if previous.replace(both) != Some(both) {
                let via = Via::Slot(id, index);
                self.check_slot(via, both.0, self.read(via)?)?;
            }
        }
        Ok(())
    }

    /// A weak reference to garbage may last until a full collection, but its target must be whole.
    fn check_dead_key(&self, holder: Id, key: Id) -> Result<(), Fault> {
        let Some(target) = objects::key(self.found[&holder]) else { return Ok(()) };
        let (via, model) = (Via::Key(holder), &self.run.model);
        let (slot, name) = (model.slot_name(via), self.name(key));
        let problem = if self.check_object(via, key, target).is_err() {
            format!("{slot} is left dangling: {name} has been freed, but it was not cleared")
        } else if self.full
            && !model.may_remain(&self.reachable, &self.run.collector()).contains(&key)
        {
            format!("{slot} still refers to {name}, which was garbage before a full collection")
        } else {
            return Ok(());
        };
        let hint = "`Survivors::find` must give `None` for an object that tracing did not reach";
        Err(self.fault(FaultKind::Weak, via, problem, hint))
    }

    fn check_slot(&self, via: Via, expected: Operand<Id>, value: Value) -> Result<(), Fault> {
        let slot = || self.run.model.slot_name(via);
        match expected {
            Operand::Object(id) if value == self.found[&id] => Ok(()),
            Operand::Object(id) => {
                self.check_object(via, id, value)?;
                let (name, first) =
                    (self.name(id), self.run.model.slot_name(self.reachable.via[&id]));
                let problem = format!(
                    "{name} has become two objects: {first} leads to one copy, and {} to another",
                    slot()
                );
                let hint = "leave a forwarding pointer when an object is copied, look for one \
                            before copying, and update every slot that leads to it";
                Err(self.fault(FaultKind::Duplicated, via, problem, hint))
            }
            _ if objects::immediate(value) == Some(expected) => Ok(()),
            _ => {
                let problem = format!("{} held {expected}, but now holds {value:?}", slot());
                let hint = "a slot may hold nil, an integer or a constant: change only those \
                            for which `Slot::reference` gives an address";
                Err(self.fault(FaultKind::Changed, via, problem, hint))
            }
        }
    }

    /// Checks that `value`, which was read from `via`, is the object `id` with its own data.
    fn check_object(&self, via: Via, id: Id, value: Value) -> Result<(), Fault> {
        let intact = objects::is_intact(value, id, &self.run.model.objects[id].shape);
        if intact == Some(true) {
            return Ok(());
        }
        let (name, slot) = (self.name(id), self.run.model.slot_name(via));
        let fault = |kind, problem, hint: &str| Err(self.fault(kind, via, problem, hint));
        let (Some(address), Some(header)) = (value.address(), value.header()) else {
            let problem = format!("{slot} referred to {name}, but now holds {value:?}");
            return fault(
                FaultKind::Changed,
                problem,
                "was all of the object copied, and no more?",
            );
        };
        if intact.is_some() {
            let hint = "copy every word of an object, and trace only the words in `Object::slots`";
            return fault(FaultKind::Changed, format!("the data in {name} has changed"), hint);
        }
        let forwarded = Slot(header.0).reference().filter(|_| self.run.is_poisoning());
        let copy = self.found.get(&id).and_then(|copy| copy.address()).or(forwarded);
        let fate = if header.0 == Memory::POISON { "freed" } else { "overwritten" };
        match (address == self.run.last_seen[id].address, copy.filter(|&copy| copy != address)) {
            (true, Some(copy)) => {
                let problem = format!(
                    "{name} was moved to {copy}, but {slot} was not updated: it still holds {address}"
                );
                fault(FaultKind::Lost, problem, &self.why_missed(via, id))
            }
            (true, None) => {
                let problem =
                    format!("{name} is reachable, but was {fate}: {slot} still holds {address}");
                fault(FaultKind::Lost, problem, &self.why_missed(via, id))
            }
            (false, _) => {
                let problem = format!(
                    "{slot} was changed to {address}, but {name} is not there: it was never \
                     copied, or the copy was {fate} while it was live"
                );
                let hint = "is the new address right, and is that memory kept from being freed?";
                fault(FaultKind::Lost, problem, hint)
            }
        }
    }

    /// The likeliest reason that a collector left a slot alone.
    fn why_missed(&self, via: Via, id: Id) -> String {
        let born = |id: Id| self.run.last_seen[id].born;
        match via {
            Via::Root(_) | Via::Stack(_) => {
                "the collector seems to have missed this root: trace and \
                update every one of `pause.root_references()`"
                    .to_owned()
            }
            Via::Key(_) => {
                "`Survivors::find` must give the address that an object has moved to".into()
            }
            Via::Slot(..) if !self.full && self.run.collector().supports(Feature::Concurrency) => {
                format!(
                    "was {} hidden from a concurrent marking? The barrier must shade each reference that a \
                 store overwrites, and new objects must be born marked",
                    self.name(id)
                )
            }
            Via::Slot(holder, _) if !self.full && born(holder) < born(id) => format!(
                "{} is older than {}, so a young collection finds this reference only if the write \
                 barrier has remembered it",
                self.name(holder),
                self.name(id)
            ),
            Via::Slot(holder, index) => {
                let last = self.run.model.objects[holder].slots() - 1;
                let which = if index == last { "the last slot" } else { "this slot" };
                format!(
                    "the collector seems to have missed {which} of {}: trace and update every one \
                     of `Object::slots`",
                    self.name(holder)
                )
            }
        }
    }

    fn name(&self, id: Id) -> &'m str {
        &self.run.model.objects[id].name
    }

    fn fault(&self, kind: FaultKind, last: Via, problem: String, hint: &str) -> Fault {
        let path = Some(self.run.model.path(&self.reachable, last));
        Fault { path, ..Fault::new(kind, problem).with_hint(hint) }
    }
}
