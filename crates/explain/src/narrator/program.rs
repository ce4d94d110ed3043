//! What the program does between pauses.

use gclab_check::script::{Operand, Place, Shape, Step};
use gclab_heap::record::Surroundings;
use gclab_heap::{Memory, Span, TypeInfo};

use super::Narrator;
use crate::Colour;
use crate::model::Id;
use crate::words::{clause, list};

/// Which new objects are drawn, and what they are called.
#[derive(Debug, Default)]
pub(crate) enum Naming {
    #[default]
    Nothing,
    /// The next one.
    Next(String),
    /// Those whose type this gives a word for, with a number after it.
    ByType(fn(&str) -> Option<&'static str>),
}

impl Narrator {
    pub(super) fn allocate(&mut self, memory: &Memory, span: Span, is_programs: bool) {
        let info = TypeInfo::of(memory.header(span.start)).expect("its header has been written");
        let name = match std::mem::take(&mut self.naming) {
            Naming::Nothing => None,
            Naming::Next(name) => Some(name),
            Naming::ByType(word) => {
                self.naming = Naming::ByType(word);
                word(info.name())
                    .filter(|_| is_programs)
                    .map(|word| format!("{word}{}", self.model.drawn.len() + 1))
            }
        };
        let overwritten = self.release(span, "a new object took its memory");
        if !overwritten.is_empty() {
            self.say(
                None,
                format!("The memory of {} is used for a new object", list(&overwritten)),
            );
        }
        let id = self.model.add(span, info, name);
        if self.is_marking {
            let is_marked = self.premarked.iter().any(|run| run.contains(span.start));
            self.model.objects[id].colour =
                Some(if is_marked { Colour::Black } else { Colour::White });
        }
    }

    /// Reads what the program has done to its objects and roots.
    pub(super) fn catch_up(&mut self, memory: &Memory, surroundings: Surroundings) {
        for id in self.model.kept() {
            self.effort += self.model.slots(memory, id).len().count() + 1;
            self.model.read_object(memory, id);
        }
        self.model.read_roots(surroundings.roots);
        self.ask_collector(surroundings);
    }

    /// Learns what is young, remembered and logged.
    pub(super) fn ask_collector(&mut self, Surroundings { log, collector, .. }: Surroundings) {
        let model = &mut self.model;
        for id in model.kept() {
            let object = &mut model.objects[id];
            object.is_young = self.has_generations.then(|| collector.is_young(object.span.start));
        }
        let distinct = |objects: &mut dyn Iterator<Item = Id>| {
            Vec::from_iter(std::collections::BTreeSet::from_iter(objects))
        };
        self.remembered = collector
            .remembered(log)
            .map(|spans| distinct(&mut spans.into_iter().filter_map(|it| model.holder_of(it))));
        self.logged = match self.remembered {
            Some(_) => Vec::new(),
            None => distinct(&mut log.iter().filter_map(|entry| model.object_at(entry.object))),
        };
    }

    /// Notes the line of a script whose step is about to be taken.
    pub(crate) fn prepare(&mut self, line: Option<usize>, step: &Step) {
        self.line = line;
        if let Step::New(name, _) = step {
            self.naming = Naming::Next(name.clone());
        }
    }

    /// Tells of the steps on one line, once they have been taken.
    pub(crate) fn tell_steps(&mut self, steps: &[Step]) {
        let named = |name: &String| {
            self.model.drawn.iter().copied().find(|&id| self.model.name(id) == name)
        };
        let (subject, mut sentence) = match &steps[0] {
            Step::New(name, shape) => (named(name), self.creation(name, shape)),
            Step::Link(place @ (Place::Field(holder, _) | Place::Element(holder, _)), value) => {
                (named(holder), format!("The program stores {value} in {place}"))
            }
            Step::Link(place, value) => (None, format!("The program stores {value} in {place}")),
            Step::Root(name) => (named(name), format!("The program gives {name} a root")),
            Step::Share(name) => (named(name), format!("The program gives {name} a shared root")),
            Step::Drop(_) => {
                let name = |step: &Step| {
                    if let Step::Drop(name) = step { Some(name.clone()) } else { None }
                };
                let names: Vec<_> = steps.iter().filter_map(name).collect();
                let roots = if names.len() == 1 { "root" } else { "roots" };
                (None, format!("The program drops its {roots} for {}", list(&names)))
            }
            Step::Push(value) => (
                Operand::object(value).and_then(named),
                format!("The program pushes {value} on its stack"),
            ),
            Step::Pop => (None, "The program pops its stack".to_owned()),
            Step::Garbage(size) => (None, format!("The program makes {size} of other garbage")),
            // The collection has told its own story.
            _ => return,
        };
        let last = self.frames.last().expect("a recording starts with a frame");
        let known = last.remembered.as_ref().unwrap_or(&last.logged);
        let mut noted =
            self.model.names(self.remembered.as_ref().unwrap_or(&self.logged).iter().copied());
        noted.retain(|name| !known.contains(name));
        if !noted.is_empty() {
            let verb = if self.remembered.is_some() { "remembers" } else { "logs" };
            sentence += &format!(", and the write barrier {verb} {}", list(&noted));
        }
        self.say(subject, sentence);
    }

    fn creation(&self, name: &str, shape: &Shape) -> String {
        let object = &self.model.objects[*self.model.drawn.last().expect("it has been allocated")];
        let what = match shape {
            Shape::Weak(target) => format!(", a weak reference to {target},"),
            Shape::Ephemeron(key, _) => format!(", an ephemeron with the key {key},"),
            _ => String::new(),
        };
        let colour = match object.colour {
            Some(Colour::Black) => ", and it is born black",
            _ => "",
        };
        format!("The program makes {name}{what} at {}{colour}", object.span.start)
    }

    /// Tells in one step what a program without lines has done since the last collection.
    pub(super) fn tell_progress(&mut self) {
        let known = self.frames.last().map_or(0, |frame| frame.objects.len());
        let new = self.model.names(self.model.drawn[known..].iter().copied());
        let made = clause(&new, "is new", "are new").map(|new| format!(": {new}"));
        self.say(None, format!("The program runs up to a collection{}", made.unwrap_or_default()));
    }

    /// The first frame.
    pub(crate) fn start(&mut self) {
        self.say(None, "The program is about to start".to_owned());
        self.frames[0].beat = 0;
    }
}
