//! What a heap should hold after each step, worked out with no heap.

use std::collections::{BTreeMap, HashMap};

use gclab::{ByteSize, CollectorSpec, Feature};
use rustc_hash::FxHashMap;

use super::{Operand, Place, Shape, Step};

/// A longer path is shown as its two ends.
const PATH_STEPS_SHOWN: usize = 8;

/// An object's number, in the order of allocation.
pub(crate) type Id = usize;

/// A slot that holds a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Via {
    /// The root that goes with this object's name.
    Root(Id),
    Stack(usize),
    /// A field, an element, or an ephemeron's value.
    Slot(Id, usize),
    /// A weak reference's target, or an ephemeron's key.
    Key(Id),
}

#[derive(Debug)]
pub(crate) struct Object {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    /// What it refers to weakly.
    pub(super) key: Option<Id>,
    /// What the slots that are not in `written` hold.
    fill: Operand<Id>,
    written: BTreeMap<usize, Operand<Id>>,
    /// A slot that has held it. It may have been overwritten since, or be garbage itself.
    pub(super) lead: Option<Via>,
}

impl Object {
    pub(crate) fn slots(&self) -> usize {
        match self.shape {
            Shape::Record(..) => 2,
            Shape::Array(len, _) => len,
            Shape::Ephemeron(..) => 1,
            _ => 0,
        }
    }

    pub(super) fn slot(&self, index: usize) -> Operand<Id> {
        *self.written.get(&index).unwrap_or(&self.fill)
    }

    /// Whether it has such a slot, which keeps `value` alive whatever else lives or dies.
    pub(super) fn holds(&self, index: usize, value: Operand<Id>) -> bool {
        self.key.is_none() && index < self.slots() && self.slot(index) == value
    }

    /// The objects in its slots, each with a slot that holds it.
    fn references(&self) -> impl Iterator<Item = (usize, Id)> {
        let unwritten = (0..self.slots()).find(|index| !self.written.contains_key(index));
        let slots = unwritten.into_iter().chain(self.written.keys().copied());
        slots.filter_map(|index| Some((index, *self.slot(index).object()?)))
    }
}

/// The reachable objects, nearest to a root first, and the slot that each is first found in.
#[derive(Debug, Default)]
pub(crate) struct Reachable {
    pub(crate) order: Vec<Id>,
    pub(super) via: FxHashMap<Id, Via>,
}

impl Reachable {
    fn add(&mut self, id: Id, via: Via) {
        self.via.entry(id).or_insert_with(|| {
            self.order.push(id);
            via
        });
    }

    pub(super) fn contains(&self, id: Id) -> bool {
        self.via.contains_key(&id)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Model {
    pub(crate) objects: Vec<Object>,
    ids: HashMap<String, Id>,
    /// The objects that have a root, and whether it is a shared one.
    pub(crate) roots: BTreeMap<Id, bool>,
    pub(crate) stack: Vec<Operand<Id>>,
}

impl Model {
    /// Takes a step, or says why that is not possible.
    pub(crate) fn take(&mut self, step: &Step) -> Result<(), String> {
        self.check(step).map(|()| self.apply(step))
    }

    pub(super) fn check(&mut self, step: &Step) -> Result<(), String> {
        for name in step.uses() {
            let &id = self.ids.get(&name).ok_or_else(|| format!("no `new` has made '{name}'"))?;
            if !self.is_reachable(id) {
                return Err(format!("'{name}' is garbage by now: no root leads to it"));
            }
        }
        let shape = |name| &self.objects[self.id(name)].shape;
        Err(match step {
            Step::New(name, _) if self.ids.contains_key(name) => {
                format!("there is already an object called '{name}'")
            }
            Step::Drop(name) if !self.roots.contains_key(&self.id(name)) => {
                format!("'{name}' has no root to drop")
            }
            Step::Pop if self.stack.is_empty() => "the stack is empty".to_owned(),
            Step::Link(place @ Place::Stack(index), _) if *index >= self.stack.len() => {
                format!("there is no {place}: the stack's length is {}", self.stack.len())
            }
            Step::Link(place @ (Place::Field(name, _) | Place::Element(name, _)), _) => {
                match (place, shape(name)) {
                    (Place::Field(_, 0 | 1), Shape::Record(..)) => return Ok(()),
                    (Place::Element(_, index), Shape::Array(len, _)) if index < len => {
                        return Ok(());
                    }
                    (_, shape) => format!("there is no {place}: '{name}' was made as '{shape}'"),
                }
            }
            _ => return Ok(()),
        })
    }

    /// Takes a step that has been [checked](Model::check).
    pub(super) fn apply(&mut self, step: &Step) {
        match step {
            Step::New(name, shape) => self.add(name, shape),
            Step::Link(Place::Stack(index), value) => {
                self.stack[*index] = self.stored(value, Via::Stack(*index));
            }
            Step::Link(Place::Field(name, index) | Place::Element(name, index), value) => {
                let holder = self.id(name);
                let value = self.stored(value, Via::Slot(holder, *index));
                self.objects[holder].written.insert(*index, value);
            }
            Step::Root(name) => _ = self.roots.insert(self.id(name), false),
            Step::Share(name) => _ = self.roots.insert(self.id(name), true),
            Step::Drop(name) => _ = self.roots.remove(&self.id(name)),
            Step::Push(value) => {
                let value = self.stored(value, Via::Stack(self.stack.len()));
                self.stack.push(value);
            }
            Step::Pop => _ = self.stack.pop(),
            Step::Garbage(_) | Step::Collect | Step::CollectYoung | Step::CollectStep => {}
        }
    }

    fn add(&mut self, name: &str, shape: &Shape) {
        let id = self.objects.len();
        let (key, fill, second) = match shape {
            Shape::Record(left, right) => {
                (None, left, Some((1, self.stored(right, Via::Slot(id, 1)))))
            }
            Shape::Array(_, fill) => (None, fill, None),
            Shape::Bytes(_) | Shape::Numbers(_) => (None, &Operand::Nil, None),
            Shape::Weak(target) => (Some(self.id(target)), &Operand::Nil, None),
            Shape::Ephemeron(key, value) => (Some(self.id(key)), value, None),
        };
        let (fill, written) = (self.stored(fill, Via::Slot(id, 0)), second.into_iter().collect());
        let (name, shape) = (name.to_owned(), shape.clone());
        self.ids.insert(name.clone(), id);
        self.roots.insert(id, false);
        self.objects.push(Object { name, shape, key, fill, written, lead: None });
    }

    pub(super) fn id(&self, name: &str) -> Id {
        self.ids[name]
    }

    pub(crate) fn reachable(&self) -> Reachable {
        let mut reachable = Reachable::default();
        self.roots.keys().for_each(|&id| reachable.add(id, Via::Root(id)));
        for (index, value) in self.stack.iter().enumerate() {
            value.object().into_iter().for_each(|&id| reachable.add(id, Via::Stack(index)));
        }
        // Ephemerons whose keys have not been reached yet, by key.
        let mut waiting: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        let mut scanned = 0;
        while let Some(&id) = reachable.order.get(scanned) {
            scanned += 1;
            let mut due = waiting.remove(&id).unwrap_or_default();
            match self.objects[id].key {
                Some(key) if !reachable.contains(key) => waiting.entry(key).or_default().push(id),
                _ => due.push(id),
            }
            for holder in due {
                for (index, target) in self.objects[holder].references() {
                    reachable.add(target, Via::Slot(holder, index));
                }
            }
        }
        reachable
    }

    /// The objects that a full collection may keep, given what its collector promises.
    pub(super) fn may_remain(&self, reachable: &Reachable, collector: &CollectorSpec) -> Vec<Id> {
        let all = 0..self.objects.len();
        if !collector.supports(Feature::Reclaiming) {
            return all.collect();
        }
        if collector.supports(Feature::Cycles) {
            return reachable.order.clone();
        }
        // What counting references would leave. A reachable object counts as having a root.
        let mut counts: Vec<_> =
            all.clone().map(|id| usize::from(reachable.contains(id))).collect();
        self.objects.iter().flat_map(Object::references).for_each(|(_, id)| counts[id] += 1);
        let mut dead: Vec<_> = all.clone().filter(|&id| counts[id] == 0).collect();
        while let Some(id) = dead.pop() {
            for (_, target) in self.objects[id].references() {
                counts[target] -= 1;
                dead.extend((counts[target] == 0).then_some(target));
            }
        }
        all.filter(|&id| counts[id] > 0).collect()
    }

    pub(crate) fn size_of(&self, objects: &[Id]) -> ByteSize {
        ByteSize(objects.iter().map(|&id| self.objects[id].shape.size().bytes()).sum())
    }

    /// The slots from a root to `last`.
    pub(super) fn path(&self, reachable: &Reachable, last: Via) -> String {
        let slots = std::iter::successors(Some(last), |via| match via {
            Via::Root(_) | Via::Stack(_) => None,
            Via::Slot(holder, _) | Via::Key(holder) => Some(reachable.via[holder]),
        });
        let mut path: Vec<_> = slots.map(|via| self.slot_name(via)).collect();
        path.reverse();
        if path.len() > PATH_STEPS_SHOWN {
            let middle = PATH_STEPS_SHOWN / 2..path.len() - PATH_STEPS_SHOWN / 2;
            path.splice(middle.clone(), [format!("({} more)", middle.len())]);
        }
        path.join(" -> ")
    }

    /// A slot, as a script would write it.
    pub(super) fn slot_name(&self, via: Via) -> String {
        let name = |id: Id| self.objects[id].name.clone();
        match via {
            Via::Root(id) if self.roots[&id] => format!("the shared root of {}", name(id)),
            Via::Root(id) => format!("the root of {}", name(id)),
            Via::Stack(index) => Place::Stack(index).to_string(),
            Via::Slot(id, index) => match self.objects[id].shape {
                Shape::Record(..) => Place::Field(name(id), index).to_string(),
                Shape::Ephemeron(..) => format!("{}.value", name(id)),
                _ => Place::Element(name(id), index).to_string(),
            },
            Via::Key(id) if self.objects[id].slots() == 0 => format!("{}.target", name(id)),
            Via::Key(id) => format!("{}.key", name(id)),
        }
    }
}
