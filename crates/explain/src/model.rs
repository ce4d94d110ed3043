//! What the events so far say of the heap: each object, where it is, and what it refers to.
//!
//! A reference keeps standing for the object that the program stored, whatever address a collector
//! writes in it. So an object has one identity through its moves, and a wrong address shows.

use std::collections::BTreeMap;

use gclab_heap::{Address, Layout, Memory, RootKind, RootRange, Span, TypeInfo, Words};

use crate::{Colour, Fate, Recording};

/// An object's number, in the order of allocation.
pub(crate) type Id = usize;

/// A slot: an object, and an offset from its header.
pub(crate) type Field = (Id, Words);

/// Where a weak reference has its target, and an ephemeron its key.
pub(crate) const KEY: Words = Words(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reference {
    pub(crate) address: Address,
    pub(crate) target: Id,
}

#[derive(Debug)]
pub(crate) struct Object {
    /// Its index in `Model::drawn` and its name, if it is drawn.
    pub(crate) label: Option<(usize, String)>,
    pub(crate) info: &'static TypeInfo,
    pub(crate) span: Span,
    pub(crate) references: BTreeMap<Words, Reference>,
    /// Its first integers, each with its field.
    pub(crate) integers: Vec<(Words, i32)>,
    pub(crate) has_slots: bool,
    pub(crate) fate: Fate,
    /// Black here means scanned: it shows as grey while a slot of it is on the work list.
    pub(crate) colour: Option<Colour>,
    pub(crate) is_young: Option<bool>,
    /// When it became unreachable, as in "at line 3".
    pub(crate) died: Option<String>,
    /// What the collector then did, as in "GC(0) freed it".
    pub(crate) ending: Option<String>,
}

impl Object {
    pub(crate) fn is_weak(&self) -> bool {
        matches!(self.info.layout(), Layout::Weak | Layout::Ephemeron)
    }
}

/// The memory that an object has, or had before it was copied.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) object: Id,
    pub(crate) span: Span,
    pub(crate) forwarding: Option<Address>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Root {
    pub(crate) kind: RootKind,
    pub(crate) reference: Option<Reference>,
}

#[derive(Debug, Default)]
pub(crate) struct Model {
    pub(crate) objects: Vec<Object>,
    pub(crate) drawn: Vec<Id>,
    /// By their starts. No two overlap.
    pub(crate) places: BTreeMap<Address, Place>,
    /// One for each root slot, in the order of the ranges.
    pub(crate) roots: Vec<Root>,
    /// The slots on the work list, oldest first.
    pub(crate) edges: Vec<Field>,
    /// The objects that have been reached and not scanned, oldest first.
    pub(crate) unscanned: Vec<Id>,
}

impl Model {
    /// Adds an object in memory that has been [vacated](Model::vacate).
    pub(crate) fn add(&mut self, span: Span, info: &'static TypeInfo, name: Option<String>) -> Id {
        let id = self.objects.len();
        let label = name.map(|name| (self.drawn.len(), name));
        self.drawn.extend(label.is_some().then_some(id));
        self.objects.push(Object {
            label,
            info,
            span,
            references: BTreeMap::new(),
            integers: Vec::new(),
            has_slots: false,
            fate: Fate::Kept,
            colour: None,
            is_young: None,
            died: None,
            ending: None,
        });
        self.put(id, span);
        id
    }

    /// Makes `span`, which has been vacated, the object's home.
    pub(crate) fn put(&mut self, object: Id, span: Span) {
        self.objects[object].span = span;
        self.places.insert(span.start, Place { object, span, forwarding: None });
    }

    pub(crate) fn places_in(&self, span: Span) -> Vec<Place> {
        let below_end = self.places.range(..span.end).rev().map(|(_, &place)| place);
        let overlaps = |place: &Place| place.span.end > span.start && !span.is_empty();
        let mut places: Vec<_> = below_end.take_while(overlaps).collect();
        places.reverse();
        places
    }

    /// Removes whatever lies in `span`, and gives that.
    pub(crate) fn vacate(&mut self, span: Span) -> Vec<Place> {
        let places = self.places_in(span);
        places.iter().for_each(|place| _ = self.places.remove(&place.span.start));
        places
    }

    /// Whether its object is there now, and has not been copied away.
    pub(crate) fn is_home(&self, place: &Place) -> bool {
        self.objects[place.object].span == place.span
    }

    /// The objects that the collector keeps, lowest first.
    pub(crate) fn kept(&self) -> Vec<Id> {
        let homes = self.places.values().filter(|place| self.is_home(place));
        homes.map(|place| place.object).filter(|&id| self.objects[id].fate == Fate::Kept).collect()
    }

    pub(crate) fn object_at(&self, address: Address) -> Option<Id> {
        Some(self.places.get(&address)?.object)
    }

    /// The object that has a word at `address` in its home.
    pub(crate) fn field_at(&self, address: Address) -> Option<Field> {
        let (_, place) = self.places.range(..=address).next_back()?;
        (place.span.contains(address) && self.is_home(place))
            .then(|| (place.object, address - place.span.start))
    }

    /// The object with these slots. They may be none, but the word before them is always its own.
    pub(crate) fn holder_of(&self, slots: Span) -> Option<Id> {
        let before = Address::of_word(slots.start.word_index().checked_sub(1)?);
        Some(self.field_at(before)?.0)
    }

    pub(crate) fn target(&self, (holder, offset): Field) -> Option<Id> {
        Some(self.objects[holder].references.get(&offset)?.target)
    }

    fn resolve(&self, address: Address) -> Option<Reference> {
        Some(Reference { address, target: self.object_at(address)? })
    }

    /// Takes in what a collector wrote to a slot. Tells whether that changed it.
    pub(crate) fn update(&mut self, (holder, offset): Field, address: Option<Address>) -> bool {
        let before = self.objects[holder].references.get(&offset).copied();
        let after = address.and_then(|address| match before {
            Some(before) => Some(Reference { address, ..before }),
            None => self.resolve(address),
        });
        let references = &mut self.objects[holder].references;
        match after {
            Some(after) => references.insert(offset, after),
            None => references.remove(&offset),
        };
        before != after
    }

    /// The words of an object that may hold references, weak ones included.
    pub(crate) fn slots(&self, memory: &Memory, id: Id) -> Span {
        let Object { span, .. } = self.objects[id];
        match self.objects[id].is_weak() {
            true => span.split(KEY).1,
            false => memory.object(span.start).slots.overlap(span),
        }
    }

    /// Takes in the program's stores to an object.
    pub(crate) fn read_object(&mut self, memory: &Memory, id: Id) {
        let (slots, start) = (self.slots(memory, id), self.objects[id].span.start);
        let Object { references: known, label, .. } = &self.objects[id];
        let (mut references, mut integers) = (BTreeMap::new(), Vec::new());
        for slot in slots.addresses() {
            let value = memory.load(slot);
            if let Some(address) = value.reference() {
                let offset = slot - start;
                let unchanged = known.get(&offset).filter(|known| known.address == address);
                let reference = unchanged.copied().or_else(|| self.resolve(address));
                references.extend(reference.map(|reference| (offset, reference)));
                // One too many is enough to have the program refused.
                if label.is_some() && references.len() > Recording::MAX_REFERENCES {
                    break;
                }
            } else if let (Some(integer), 0 | 1) = (value.as_int(), integers.len()) {
                integers.push((slot - start, integer));
            }
        }
        let object = &mut self.objects[id];
        object.integers = integers;
        object.has_slots = !slots.is_empty() && !object.is_weak();
        object.references = references;
    }

    pub(crate) fn read_roots(&mut self, ranges: &[RootRange]) {
        let slots = ranges.iter().flat_map(|range| range.slots.iter().map(|it| (range.kind, it)));
        let roots = slots.map(|(kind, slot)| Root {
            kind,
            reference: slot.get().reference().and_then(|address| self.resolve(address)),
        });
        self.roots = roots.collect();
    }

    /// Each root that refers to an object.
    pub(crate) fn root_references(&self) -> impl Iterator<Item = (RootKind, Reference)> {
        self.roots.iter().filter_map(|root| Some((root.kind, root.reference?)))
    }

    pub(crate) fn colour(&self, id: Id) -> Option<Colour> {
        let has_edges = || self.edges.iter().any(|&(holder, _)| holder == id);
        self.objects[id]
            .colour
            .map(|it| if it == Colour::Black && has_edges() { Colour::Grey } else { it })
    }

    /// Its index among the objects that are drawn, if it is one.
    pub(crate) fn index(&self, id: Id) -> Option<usize> {
        Some(self.objects[id].label.as_ref()?.0)
    }

    pub(crate) fn name(&self, id: Id) -> &str {
        self.objects[id].label.as_ref().map_or("an object that is not drawn", |(_, name)| name)
    }

    /// The names of those of `objects` that are drawn.
    pub(crate) fn names(&self, objects: impl IntoIterator<Item = Id>) -> Vec<String> {
        let labels = objects.into_iter().filter_map(|id| self.objects[id].label.as_ref());
        labels.map(|(_, name)| name.clone()).collect()
    }

    /// A slot as a script writes it.
    pub(crate) fn field_name(&self, (holder, offset): Field) -> String {
        match &self.objects[holder].label {
            Some((_, name)) => format!("{name}{}", self.objects[holder].info.word_name(offset)),
            None => self.name(holder).to_owned(),
        }
    }
}
