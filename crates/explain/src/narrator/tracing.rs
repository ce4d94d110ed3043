//! Marking, scanning and the work list.

use gclab_heap::record::Work;
use gclab_heap::{Address, Span};

use super::Narrator;
use crate::model::{Field, Id};
use crate::words::list;
use crate::{Colour, Fate};

/// The piece of work that the collector has in hand.
#[derive(Debug, Default)]
pub(super) struct Task {
    /// The slot that it is following.
    slot: Option<Field>,
    /// Whether that slot came off the work list, and nothing has come of it yet.
    pub(super) is_fruitless: bool,
    /// The object that it is scanning.
    scanned: Option<Id>,
    /// Whether what it reaches is scanned as part of this task, as the tracing loop does.
    scans_target: bool,
}

impl Narrator {
    pub(super) fn take(&mut self, work: Work) {
        self.task = match work {
            Work::Edge(slot) => {
                let slot = self.model.field_at(slot);
                Task { slot, is_fruitless: true, scanned: None, scans_target: true }
            }
            Work::Slots(slots) => Task { scanned: self.model.holder_of(slots), ..Task::default() },
        };
    }

    pub(super) fn read(&mut self, slot: Address) {
        self.task.slot = self.model.field_at(slot);
    }

    /// Takes the slot in hand off the work list.
    pub(super) fn finish_edge(&mut self) {
        let edges = &mut self.model.edges;
        if let Some(index) = edges.iter().position(|&edge| Some(edge) == self.task.slot) {
            edges.remove(index);
        }
        self.task.is_fruitless = false;
    }

    pub(super) fn found(&mut self, work: &[Work]) {
        let is_fruitless = self.task.is_fruitless;
        self.finish_edge();
        let Task { slot, scanned, .. } = std::mem::take(&mut self.task);
        if let (true, Some(slot)) = (is_fruitless, slot) {
            self.tell_fruitless(slot);
        }
        let edges = work.iter().filter_map(|work| match *work {
            Work::Edge(slot) => self.model.field_at(slot),
            Work::Slots(_) => None,
        });
        let edges: Vec<_> = edges.collect();
        self.model.edges.extend(&edges);
        if let Some(id) = scanned {
            self.tell_scan(id, &edges);
        }
    }

    fn tell_fruitless(&mut self, slot: Field) {
        let Some(target) = self.model.target(slot) else { return };
        let why = match self.model.colour(target) {
            None => "which is old and so is left alone",
            Some(Colour::White) => "which the collector leaves alone",
            Some(_) => "which has been reached already",
        };
        let (slot, name) = (self.model.field_name(slot), self.model.name(target));
        self.say_of(target, format!("{slot} leads to {name}, {why}"));
    }

    fn tell_scan(&mut self, id: Id, edges: &[Field]) {
        let was_grey = self.model.unscanned.contains(&id);
        if was_grey {
            self.model.unscanned.retain(|&other| other != id);
            self.model.objects[id].colour = Some(Colour::Black);
        }
        let is_remembered =
            !was_grey && self.remembered.as_ref().is_some_and(|it| it.contains(&id));
        let edges: Vec<_> = edges.iter().map(|&edge| self.model.field_name(edge)).collect();
        let result = match &edges[..] {
            [] if !was_grey && !is_remembered => return,
            [] => "finds nothing more to follow".to_owned(),
            edges => format!("puts {} on the work list", list(edges)),
        };
        let why = if is_remembered { ", which is in the remembered set," } else { "" };
        self.say_of(id, format!("Scanning {}{why} {result}", self.model.name(id)));
    }

    /// Turns an object grey, or black if it has no slots. Gives what led to it, and its new colour.
    pub(super) fn reach(&mut self, id: Id) -> (String, &'static str) {
        let (model, name) = (&self.model, self.model.name(id));
        let cause = match self.task.slot.filter(|&slot| model.target(slot) == Some(id)) {
            Some(slot) => format!("{} leads to {name}", model.field_name(slot)),
            None if model.root_references().any(|(_, root)| root.target == id) => {
                format!("A root leads to {name}")
            }
            None if self.logged.contains(&id) => format!("The barrier's log leads to {name}"),
            None => format!("The collector reaches {name}"),
        };
        self.task.is_fruitless = false;
        if !self.model.objects[id].has_slots {
            self.model.objects[id].colour = Some(Colour::Black);
            return (cause, "");
        }
        self.model.objects[id].colour = Some(Colour::Grey);
        self.model.unscanned.push(id);
        if self.task.scans_target {
            self.task.scanned = Some(id);
        }
        (cause, " and turns grey")
    }

    pub(super) fn is_reached(&self, id: Id) -> bool {
        matches!(self.model.objects[id].colour, Some(Colour::Grey | Colour::Black))
    }

    pub(super) fn mark(&mut self, address: Address) {
        // A collector may mark the copy that it has just made.
        let Some(id) = self.model.object_at(address).filter(|&id| !self.is_reached(id)) else {
            return;
        };
        let (cause, turns) = self.reach(id);
        if self.task.scans_target {
            self.finish_edge();
        }
        self.say_of(id, format!("{cause}, which is marked{turns}"));
    }

    pub(super) fn set_marks(&mut self, span: Span, marked: bool) {
        if marked && !self.is_collecting() {
            return self.premarked.push(span);
        }
        for place in self.model.places_in(span) {
            let id = place.object;
            if marked {
                self.mark(place.span.start);
            } else if self.model.objects[id].fate == Fate::Kept {
                self.say_of(
                    id,
                    format!("The collector takes the mark off {}", self.model.name(id)),
                );
            }
        }
    }
}
