//! The beginning and the end of a collection.

use gclab_heap::record::Surroundings;
use gclab_heap::{Memory, Outcome, Reach};

use super::{Collection, Narrator};
use crate::model::Id;
use crate::reachability::Reachable;
use crate::words::{clause, list};
use crate::{Colour, Fate};

impl Narrator {
    pub(super) fn begin(&mut self, memory: &Memory, kind: &'static str, around: Surroundings) {
        self.catch_up(memory, around);
        if self.line.is_none() {
            self.tell_progress();
        }
        let (number, first_frame) = (self.collections, self.frames.len());
        self.collections += 1;
        self.collection = Some(Collection { number, kind, first_frame });
        if self.is_marking && kind != "Full" {
            return self.say(None, "The program stops, and the marking goes on".to_owned());
        }

        self.forget_trace();
        let is_young_only = kind == "Young" && self.has_generations;
        for id in self.model.kept() {
            let object = &mut self.model.objects[id];
            object.colour =
                (!is_young_only || object.is_young == Some(true)).then_some(Colour::White);
        }
        let scope = if is_young_only { "young object" } else { "object" };
        self.say(
            None,
            format!("A collection begins: the program stops, and every {scope} is white"),
        );
    }

    fn forget_trace(&mut self) {
        for id in self.model.kept() {
            self.model.objects[id].colour = None;
        }
        self.model.edges.clear();
        self.model.unscanned.clear();
        self.premarked.clear();
    }

    pub(super) fn end(&mut self, memory: &Memory, outcome: Outcome, around: Surroundings) {
        self.task = Default::default();
        self.update_roots(around.roots);
        self.is_marking = outcome.reach == Reach::Unfinished;
        self.condemn(outcome);
        self.find_unseen_writes(memory);

        let young =
            |narrator: &Narrator, id: &Id| narrator.model.objects[*id].is_young == Some(true);
        let mut promoted = self.model.kept();
        promoted.retain(|id| young(self, id));
        self.ask_collector(around);
        promoted.retain(|id| !young(self, id));

        let sentence = match outcome.reach {
            Reach::Unfinished => "The program goes on, with the marking unfinished".to_owned(),
            Reach::Interrupted => {
                "The collection has run out of room, so another must follow".into()
            }
            _ => {
                let drawn = self.model.drawn.iter().copied();
                let kept =
                    self.model.names(drawn.filter(|&id| self.model.objects[id].fate == Fate::Kept));
                let promoted = clause(&self.model.names(promoted), "is now old", "are now old");
                let promoted = promoted.map_or_default(|clause| format!("; {clause}"));
                format!("The collection ends, and has kept {}{promoted}", list(&kept))
            }
        };
        self.say(None, sentence);
        self.tell_wrong_addresses();
        if !self.is_marking {
            self.forget_trace();
        }
        self.collection = None;
    }

    /// A collector that sweeps lazily frees nothing in its pause. What it has left white is gone even
    /// so, if its own count of what it kept agrees.
    fn condemn(&mut self, outcome: Outcome) {
        let (kept, model) = (self.model.kept(), &self.model);
        let white = kept.iter().copied().filter(|&id| model.colour(id) == Some(Colour::White));
        let white: Vec<_> = white.collect();
        if self.is_marking || kept.len() - white.len() != outcome.retained.objects as usize {
            return;
        }
        let ending = format!("{} left it unmarked", self.culprit());
        for &id in &white {
            let object = &mut self.model.objects[id];
            (object.fate, object.ending) = (Fate::Unswept, Some(ending.clone()));
        }
        let names = self.model.names(white);
        if let Some(clause) = clause(&names, "is still white, so its", "are still white, so their")
        {
            self.say(None, format!("{clause} memory counts as free, for a later sweep to find"));
        }
    }

    /// A collector can write to memory without the primitives that are recorded.
    fn find_unseen_writes(&mut self, memory: &Memory) {
        let mut changed = Vec::new();
        for id in Reachable::of(&self.model).order {
            let object = &self.model.objects[id];
            let offsets = object.references.keys().copied().filter(|_| object.fate == Fate::Kept);
            let start = object.span.start;
            for offset in Vec::from_iter(offsets) {
                if self.model.update((id, offset), memory.load(start + offset).reference()) {
                    changed.push((id, offset));
                }
            }
        }
        self.unseen_writes += changed.len();
        changed.retain(|&(holder, _)| self.model.index(holder).is_some());
        let names: Vec<_> = changed.into_iter().map(|field| self.model.field_name(field)).collect();
        if let Some(clause) = clause(&names, "has", "have") {
            self.say(None, format!("{clause} been changed, in a way that is not recorded"));
        }
    }

    /// Tells of the first reachable slot that a move has left with the wrong address.
    fn tell_wrong_addresses(&mut self) {
        let model = &self.model;
        let roots = model.root_references().map(|(_, reference)| ("A root".to_owned(), reference));
        let holders = Reachable::of(model).order.into_iter();
        let fields =
            holders.filter(|&id| model.objects[id].fate == Fate::Kept).flat_map(|holder| {
                let references = model.objects[holder].references.iter();
                references.map(move |(&offset, &it)| (model.field_name((holder, offset)), it))
            });
        let home = |id: Id| model.objects[id].span.start;
        let wrong = roots.chain(fields).find(|(_, it)| it.address != home(it.target));
        if let Some((slot, it)) = wrong {
            let name = model.name(it.target);
            let problem =
                format!("{slot} holds {}, but {name} is at {}", it.address, home(it.target));
            self.fail(Some(it.target), &problem);
        }
    }
}
