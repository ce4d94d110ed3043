//! Turns a heap's events into frames, each with its sentence.

mod moving;
mod pauses;
mod program;
mod tracing;

use std::collections::BTreeSet;

use gclab_heap::record::Event;
use gclab_heap::{Memory, Span};

pub(crate) use self::program::Naming;
use self::tracing::Task;
use crate::model::{Id, Model};
use crate::reachability::Reachable;
use crate::words::clause;
use crate::{Colour, Fate, Frame, Recording, snapshot};

/// The most events that are taken in, and slots and places that are looked at for them.
const MAX_EFFORT: usize = 20_000_000;
/// The most objects, drawn or not, that a program may make.
const MAX_ALLOCATIONS: usize = 100_000;
/// No collector that ends needs this many steps for a heap that can be drawn.
const MAX_PAUSE_FRAMES: usize = 1500;

/// Why a recording was stopped.
#[derive(Clone, Debug)]
pub(crate) enum Halt {
    /// The program has too much of this.
    TooLarge(String),
    /// A collection goes round in circles.
    Endless,
}

/// The collection that is going on.
#[derive(Debug)]
struct Collection {
    number: usize,
    kind: &'static str,
    first_frame: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Narrator {
    model: Model,
    pub(crate) frames: Vec<Frame>,
    pub(crate) halt: Option<Halt>,
    pub(crate) naming: Naming,
    /// The slots that a collector changed with no event, and that were found after its pause.
    pub(crate) unseen_writes: usize,
    pub(crate) has_generations: bool,
    heap: Span,
    line: Option<usize>,
    effort: usize,
    /// Each holder and target that a frame has joined. The page lays them all out at once.
    arrows: BTreeSet<(usize, usize)>,
    pub(crate) collections: usize,
    collection: Option<Collection>,
    /// Whether a trace goes on between pauses.
    is_marking: bool,
    /// The memory that such a trace has marked before there were objects in it.
    premarked: Vec<Span>,
    task: Task,
    /// The remembered set, if there is one, and the barrier's log.
    remembered: Option<Vec<Id>>,
    logged: Vec<Id>,
}

impl Narrator {
    pub(crate) fn see(&mut self, memory: &Memory, event: Event) {
        self.heap = memory.span();
        match event {
            Event::Allocate(span) => self.allocate(memory, span, true),
            Event::Load(span) => self.allocate(memory, span, false),
            Event::Checkpoint(surroundings) => self.catch_up(memory, surroundings),
            Event::Begin { kind, surroundings } => self.begin(memory, kind, surroundings),
            Event::End(outcome, surroundings) => self.end(memory, outcome, surroundings),
            Event::Roots(ranges) => self.update_roots(ranges),
            Event::Take(work) => self.take(work),
            Event::Read(slot) => self.read(slot),
            Event::Found(work) => self.found(work),
            Event::Mark(address) => self.mark(address),
            Event::SetMarks(span, marked) => self.set_marks(span, marked),
            Event::Copy(from, to) => self.copy(from, to),
            Event::Forward(address, copy) => self.forward(address, copy),
            Event::Update(slot, value) => self.update(slot, value),
            Event::Free(span) => self.free(span),
            _ => {}
        }
        self.effort += 1;
        self.check_limits();
    }

    fn check_limits(&mut self) {
        let pause_frames = self.collection.as_ref().map(|it| self.frames.len() - it.first_frame);
        let links = self.model.drawn.iter().map(|&id| self.model.objects[id].references.len());
        let limits = [
            (self.model.drawn.len(), Recording::MAX_OBJECTS, "objects"),
            (links.sum(), Recording::MAX_REFERENCES, "references"),
            (self.arrows.len(), Recording::MAX_REFERENCES, "different arrows"),
            (self.frames.len(), Recording::MAX_FRAMES, "steps"),
            (self.model.objects.len(), MAX_ALLOCATIONS, "allocations"),
            (self.effort, MAX_EFFORT, "slots to look at"),
        ];
        if pause_frames > Some(MAX_PAUSE_FRAMES) {
            self.halt = Some(Halt::Endless);
        } else if let Some((_, most, what)) = limits.iter().find(|(count, most, _)| count > most) {
            self.halt = Some(Halt::TooLarge(format!("more than {most} {what}")));
        }
    }

    pub(crate) fn is_collecting(&self) -> bool {
        self.collection.is_some()
    }

    /// Adds a frame about one object, if it is drawn.
    fn say_of(&mut self, subject: Id, sentence: String) {
        if self.model.index(subject).is_some() {
            self.say(Some(subject), sentence);
        }
    }

    /// Adds a frame. `sentence` has no full stop, since what follows from the step is added to it.
    fn say(&mut self, subject: Option<Id>, mut sentence: String) {
        let reachable = Reachable::of(&self.model);
        self.effort += self.model.places.len() + self.model.roots.len() + reachable.order.len();
        let died = self.note_deaths(&reachable);
        let model = &self.model;
        let objects: Vec<_> =
            model.drawn.iter().map(|&id| snapshot::object(model, &reachable, id)).collect();

        for (holder, object) in objects.iter().enumerate() {
            self.arrows.extend(object.links.iter().map(|link| (holder, link.target)));
        }

        let earlier = self.frames.last().map_or(&[][..], |frame| &frame.objects);
        let (mut black, mut lost) = (Vec::new(), Vec::new());
        for (was, is) in earlier.iter().zip(&objects) {
            if is.colour == Some(Colour::Black) && was.colour != is.colour {
                black.push(is.name.clone());
            }
            if is.is_reachable && was.fate == Fate::Kept && is.fate != was.fate {
                lost.push(is.name.clone());
            }
        }
        let consequences = [
            clause(&died, "is now unreachable", "are now unreachable"),
            clause(&black, "turns black", "turn black"),
            clause(
                &lost,
                "is still reachable, and so is lost",
                "are still reachable, and so are lost",
            ),
        ];
        consequences.iter().flatten().for_each(|clause| sentence += &format!("; {clause}"));

        let edges = model.edges.iter().filter(|&&(holder, _)| model.index(holder).is_some());
        let mut work_list = model.names(model.unscanned.iter().copied());
        work_list.extend(edges.map(|&field| model.field_name(field)));
        self.frames.push(Frame {
            sentence: sentence + ".",
            collection: self.collection.as_ref().map(|it| format!("GC({}) {}", it.number, it.kind)),
            line: self.line,
            subject: subject.and_then(|id| model.index(id)),
            is_fault: !lost.is_empty(),
            work_list,
            remembered: self.remembered.clone().map(|objects| model.names(objects)),
            logged: model.names(self.logged.iter().copied()),
            objects,
            cells: snapshot::cells(model, self.heap),
            beat: self.line.unwrap_or(2 * self.collections + usize::from(!self.is_collecting())),
        });
        self.check_limits();
    }

    /// Dates the deaths since the last frame, and gives the names of the dead.
    fn note_deaths(&mut self, reachable: &Reachable) -> Vec<String> {
        let mut dead = Vec::new();
        for &id in &self.model.drawn {
            let died = &mut self.model.objects[id].died;
            if reachable.contains(id) {
                *died = None;
            } else if died.is_none() {
                *died = Some(match self.line {
                    Some(line) => format!("at line {line}"),
                    None => format!("before GC({})", self.collections),
                });
                dead.push(id);
            }
        }
        self.model.names(dead)
    }

    /// Adds a frame that tells what went wrong.
    pub(crate) fn fail(&mut self, subject: Option<Id>, problem: &str) {
        self.say(subject, problem.trim_end_matches('.').to_owned());
        self.frames.last_mut().expect("it has just been added").is_fault = true;
    }
}
