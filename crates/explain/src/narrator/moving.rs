//! Copies, forwarding pointers, updated slots and freed memory.

use gclab_heap::{Address, RootRange, Slot, Span};

use super::Narrator;
use crate::Fate;
use crate::model::{Id, KEY, Place, Reference};
use crate::words::list;

impl Narrator {
    /// An object moves with its header, even if the rest of it is copied later.
    pub(super) fn copy(&mut self, from: Span, to: Address) {
        for place in self.model.places_in(from) {
            if from.contains(place.span.start) && from.start != to {
                self.move_object(place, to + (place.span.start - from.start));
            }
        }
    }

    fn move_object(&mut self, place: Place, to: Address) {
        let (id, span) = (place.object, Span::new(to, place.span.len()));
        let is_second_copy = !self.model.is_home(&place);
        // It is given its new home first, so that landing on its old one does not free it.
        self.model.objects[id].span = span;
        let overwritten = self.release(span, &format!("{} overwrote it", self.culprit()));
        self.model.put(id, span);

        let name = self.model.name(id).to_owned();
        let mut sentence = if is_second_copy {
            format!("{name} is copied again, to {to}, so now there are two of it")
        } else if self.is_reached(id) {
            format!("{name} slides from {} to {to}", place.span.start)
        } else {
            let (cause, turns) = self.reach(id);
            format!("{cause}, which is copied to {to}{turns}")
        };
        if !overwritten.is_empty() {
            sentence += &format!(", overwriting {}", list(&overwritten));
        }
        if is_second_copy && self.model.index(id).is_some() {
            self.fail(Some(id), &sentence);
        } else {
            self.say_of(id, sentence);
        }
    }

    pub(super) fn forward(&mut self, address: Address, copy: Address) {
        let Some(&place) = self.model.places.get(&address).filter(|_| address != copy) else {
            return;
        };
        if self.model.is_home(&place) {
            // The collector copies word by word, or has yet to.
            self.move_object(place, copy);
        }
        self.model.places.entry(address).and_modify(|place| place.forwarding = Some(copy));
        let name = self.model.name(place.object);
        let sentence = format!("A forwarding pointer to {copy} is left where {name} was");
        self.say_of(place.object, sentence);
    }

    pub(super) fn update(&mut self, slot: Address, value: Slot) {
        let Some(field @ (holder, offset)) = self.model.field_at(slot) else { return };
        let before = self.model.target(field);
        if !self.model.update(field, value.reference()) {
            return;
        }
        let mut slot = self.model.field_name(field);
        if self.task.is_fruitless {
            slot += " leads to a forwarding pointer, so it";
        }
        self.finish_edge();
        let sentence = match (self.model.objects[holder].references.get(&offset), before) {
            (Some(&reference), _) => format!("{slot} {}", self.new_address(reference)),
            (None, Some(target)) if self.model.objects[holder].is_weak() && offset == KEY => {
                format!("The trace did not reach {}, so {slot} is cleared", self.model.name(target))
            }
            (None, _) => format!("{slot} is cleared"),
        };
        if before.is_none_or(|target| self.model.index(target).is_some()) {
            self.say_of(holder, sentence);
        }
    }

    pub(super) fn update_roots(&mut self, ranges: &[RootRange]) {
        self.effort += self.model.roots.len();
        let slots = ranges.iter().flat_map(|range| range.slots);
        for (index, slot) in slots.enumerate().take(self.model.roots.len()) {
            let (root, address) = (&mut self.model.roots[index].reference, slot.get().reference());
            let Some(before) = root.filter(|before| Some(before.address) != address) else {
                continue;
            };
            *root = address.map(|address| Reference { address, ..before });
            let change = root.map_or("is cleared".to_owned(), |after| self.new_address(after));
            self.say_of(before.target, format!("The root {change}"));
        }
    }

    fn new_address(&self, Reference { address, target }: Reference) -> String {
        let name = self.model.name(target);
        if address == self.model.objects[target].span.start {
            format!("is updated to {address}, where {name} is now")
        } else {
            format!("is changed to {address}, where {name} has yet to arrive")
        }
    }

    pub(super) fn free(&mut self, span: Span) {
        let places = self.model.places_in(span);
        let originals = places.iter().filter(|place| !self.model.is_home(place));
        let originals = self.model.names(originals.map(|place| place.object));
        let dead = self.release(span, &format!("{} freed it", self.culprit()));
        let sentence = match (&dead[..], &originals[..]) {
            ([], []) => return,
            (_, []) if !self.is_collecting() => {
                format!("An allocation sweeps up the memory of {}", list(&dead))
            }
            (_, []) => format!("The memory of {} is freed", list(&dead)),
            ([], _) => format!("The memory that {} moved out of is freed", list(&originals)),
            _ => format!(
                "The memory that {} moved out of is freed, and {} with it",
                list(&originals),
                list(&dead)
            ),
        };
        self.say(None, sentence);
    }

    /// Ends whatever lies in `span`. Gives the names of the objects whose home it was.
    pub(super) fn release(&mut self, span: Span, ending: &str) -> Vec<String> {
        let mut places = self.model.vacate(span);
        places.retain(|place| self.model.is_home(place));
        let dead: Vec<Id> = places.iter().map(|place| place.object).collect();
        for &id in &dead {
            self.model.objects[id].fate = Fate::Freed;
            self.model.objects[id].ending.get_or_insert_with(|| ending.to_owned());
        }
        self.model.names(dead)
    }

    pub(super) fn culprit(&self) -> String {
        self.collection.as_ref().map_or("a sweep".to_owned(), |it| format!("GC({})", it.number))
    }
}
