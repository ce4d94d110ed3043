//! A copy of the reachable graph, with objects numbered in the order that they are found.

use std::fmt::Display;
use std::sync::atomic::Ordering::Relaxed;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use rustc_hash::FxHashMap;

use super::VerifyError;
use super::numbers::Numbers;
use crate::weak::{KEY, VALUE};
use crate::{
    Address, Header, Layout, Memory, Object, RootKind, RootRange, Slot, Span, TypeInfo, Words,
};

/// A longer path is shown as its two ends.
const PATH_STEPS_SHOWN: usize = 12;

/// The slot through which an object was first reached.
#[derive(Clone, Copy, Debug)]
enum Origin {
    Root { kind: RootKind, index: usize },
    Field { holder: usize, offset: Words },
}

#[derive(Debug)]
struct Node {
    object: Object,
    info: &'static TypeInfo,
    origin: Origin,
}

/// The objects that are reachable, breadth first, so that each one's path is a shortest one.
#[derive(Debug, Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    /// Where each object is, and its number, by address.
    extents: Vec<(Span, usize)>,
}

/// What roots and objects hold, with each reference replaced by its target's number. Two graphs
/// that differ only in addresses have equal contents.
#[derive(Debug)]
pub(super) struct Contents<'a> {
    roots: ArenaVec<'a, (Origin, Slot)>,
    /// Each object's words after the header.
    bodies: ArenaVec<'a, &'a mut [u32]>,
}

struct Walk<'m> {
    memory: &'m Memory,
    graph: Graph,
    numbers: Numbers,
}

impl Walk<'_> {
    /// Adds the object that `slot` refers to, if it is new, and gives the slot in numbered form.
    fn follow(&mut self, slot: Slot, origin: Origin) -> Result<Slot, VerifyError> {
        if slot.0 == Memory::POISON {
            return Err(self.graph.bad_slot(origin, "has been overwritten as freed memory"));
        }
        let Some(address) = slot.reference() else { return Ok(slot) };
        let number = match self.numbers.get(address) {
            Some(known) => known,
            None => {
                let (object, info) = inspect(self.memory, address).map_err(|what| {
                    self.graph.bad_slot(origin, format!("refers to {address}, which {what}"))
                })?;
                self.graph.nodes.push(Node { object, info, origin });
                self.numbers.insert(address, self.graph.nodes.len() - 1);
                self.graph.nodes.len() - 1
            }
        };
        Ok(numbered(number))
    }

    /// Numbers a weak reference's target or an ephemeron's key, once the walk is over. A collection
    /// may or may not clear one that was not reached, so that is written as cleared; but until it
    /// is, it must be whole.
    fn number_weak(&self, holder: usize, body: &mut [u32]) -> Result<(), VerifyError> {
        let Some(key) = Slot(body[0]).reference() else { return Ok(()) };
        if let Some(number) = self.numbers.get(key) {
            body[0] = numbered(number).0;
            return Ok(());
        }
        for (word, offset) in body.iter_mut().zip([KEY, VALUE]) {
            if let Some(target) = Slot(*word).reference() {
                inspect(self.memory, target).map_err(|what| {
                    let problem = format!("was not cleared, and refers to {target}, which {what}");
                    self.graph.bad_slot(Origin::Field { holder, offset }, problem)
                })?;
            }
            *word = if offset == KEY { Slot::CLEARED.0 } else { Slot::NULL.0 };
        }
        Ok(())
    }
}

fn numbered(number: usize) -> Slot {
    Slot::to(Address::of_word(number + 1))
}

/// The object at `address`, or why there is none.
fn inspect(memory: &Memory, address: Address) -> Result<(Object, &'static TypeInfo), String> {
    if !memory.span().contains(address) {
        return Err("is outside the heap".into());
    }
    let header = memory.header(address);
    if header.0 == Memory::POISON {
        return Err("has been freed".into());
    }
    let Some(info) = TypeInfo::of(header) else {
        return Err(match Slot(header.0).reference() {
            Some(copy) => format!("holds no object: it is free, or was forwarded to {copy}"),
            None => format!("holds no object: {:#010x} is not a header", header.0),
        });
    };
    let room = memory.span().end - address;
    let elements = header.size_of_elements(memory.window(address)[1].load(Relaxed));
    let size =
        if header.is_array() { Header::ARRAY_PREFIX + elements } else { header.record_size() };
    if size > room {
        return Err(format!("holds a {} that would end outside the heap", info.name()));
    }
    Ok((memory.object(address), info))
}

impl Graph {
    /// Walks the graph, checking that every reference leads to a sound object of its own.
    pub(super) fn capture<'a>(
        arena: &'a Bump,
        memory: &Memory,
        roots: &[RootRange],
    ) -> Result<(Graph, Contents<'a>), VerifyError> {
        let mut walk = Walk { memory, graph: Graph::default(), numbers: Numbers::default() };
        let mut contents =
            Contents { roots: ArenaVec::new_in(arena), bodies: ArenaVec::new_in(arena) };
        for range in roots {
            for (index, root) in range.slots.iter().enumerate() {
                let origin = Origin::Root { kind: range.kind, index };
                contents.roots.push((origin, walk.follow(root.get(), origin)?));
            }
        }
        // Ephemerons whose keys have not been reached yet, by key.
        let mut waiting: FxHashMap<Address, Vec<usize>> = FxHashMap::default();
        while let Some(&Node { object, info, .. }) = walk.graph.nodes.get(contents.bodies.len()) {
            let holder = contents.bodies.len();
            let words = &memory.words(object.address, object.size)[1..];
            contents
                .bodies
                .push(arena.alloc_slice_fill_iter(words.iter().map(|word| word.load(Relaxed))));
            let mut due = if waiting.is_empty() {
                Vec::new()
            } else {
                waiting.remove(&object.address).unwrap_or_default()
            };
            if let Layout::Ephemeron = info.layout() {
                match memory.load(object.address + KEY).reference() {
                    Some(key) if walk.numbers.get(key).is_none() => {
                        waiting.entry(key).or_default().push(holder)
                    }
                    _ => due.push(holder),
                }
            }
            let slots = object.slots.addresses().map(|slot| (holder, slot - object.address));
            for (holder, offset) in slots.chain(due.into_iter().map(|holder| (holder, VALUE))) {
                let word = &mut contents.bodies[holder][offset.count() - 1];
                *word = walk.follow(Slot(*word), Origin::Field { holder, offset })?.0;
            }
        }
        for (holder, body) in contents.bodies.iter_mut().enumerate() {
            if let Layout::Weak | Layout::Ephemeron = walk.graph.nodes[holder].info.layout() {
                walk.number_weak(holder, body)?;
            }
        }
        walk.graph.check_disjoint(&walk.numbers)?;
        Ok((walk.graph, contents))
    }

    fn check_disjoint(&mut self, numbers: &Numbers) -> Result<(), VerifyError> {
        self.extents =
            numbers.by_address().map(|number| (self.nodes[number].object.span(), number)).collect();
        match self.extents.array_windows().find(|[(first, _), (next, _)]| first.end > next.start) {
            Some(&[(_, first), (_, next)]) => {
                Err(self.fault(next, format!("overlaps the {}", self.describe(first))))
            }
            None => Ok(()),
        }
    }

    /// Checks that this graph is `earlier` but for addresses.
    pub(super) fn check_same(
        &self,
        contents: &Contents,
        earlier: &Graph,
        earlier_contents: &Contents,
    ) -> Result<(), VerifyError> {
        let changed = |origin, was: Slot, is: Slot| {
            let (was, is) = (earlier.describe_slot(was), self.describe_slot(is));
            self.bad_slot(origin, format!("held {was} before the collection, but now holds {is}"))
        };
        for (&(origin, is), &(_, was)) in contents.roots.iter().zip(&earlier_contents.roots) {
            if is != was {
                return Err(changed(origin, was, is));
            }
        }
        // The slots compared so far are equal, so both graphs have the next object.
        for (index, (node, earlier_node)) in self.nodes.iter().zip(&earlier.nodes).enumerate() {
            if !std::ptr::eq(node.info, earlier_node.info) {
                let was = earlier.describe(index);
                return Err(self.fault(index, format!("has taken the place of the {was}")));
            }
            let words = contents.bodies[index].iter().zip(&*earlier_contents.bodies[index]);
            let Some(((&is, &was), offset)) = words.zip(1..).find(|((is, was), _)| is != was)
            else {
                continue;
            };
            let origin = Origin::Field { holder: index, offset: Words(offset) };
            let is_weak = matches!(node.info.layout(), Layout::Weak | Layout::Ephemeron);
            return Err(
                if is_weak || node.object.slots.contains(node.object.address + Words(offset)) {
                    changed(origin, Slot(was), Slot(is))
                } else {
                    self.bad_slot(origin, format!("changed from {was:#010x} to {is:#010x}"))
                },
            );
        }
        Ok(())
    }

    pub(super) fn objects(&self) -> impl ExactSizeIterator<Item = Object> {
        self.nodes.iter().map(|node| node.object)
    }

    /// The number of some object that overlaps `span`.
    pub(super) fn object_in(&self, span: Span) -> Option<usize> {
        let first = self.extents.partition_point(|(extent, _)| extent.end <= span.start);
        self.extents.get(first).filter(|(extent, _)| extent.start < span.end).map(|found| found.1)
    }

    pub(super) fn word_name(&self, index: usize, offset: Words) -> String {
        self.nodes[index].info.word_name(offset)
    }

    /// A fault of the object numbered `index`; `problem` is a predicate, such as "is too old".
    pub(super) fn fault(&self, index: usize, problem: impl Display) -> VerifyError {
        let problem = format!("the {} {problem}", self.describe(index));
        VerifyError { problem, path: Some(self.path(self.nodes[index].origin)) }
    }

    fn bad_slot(&self, origin: Origin, problem: impl Display) -> VerifyError {
        let slot = match origin {
            Origin::Root { .. } => "a root".into(),
            Origin::Field { holder, offset } => {
                format!("{} of the {}", self.word_name(holder, offset), self.describe(holder))
            }
        };
        VerifyError { problem: format!("{slot} {problem}"), path: Some(self.path(origin)) }
    }

    fn describe(&self, index: usize) -> String {
        let Node { object, info, .. } = &self.nodes[index];
        format!("{} at {}", info.name(), object.address)
    }

    fn describe_slot(&self, numbered: Slot) -> String {
        match numbered.reference() {
            Some(number) => format!("the {}", self.describe(number.word_index() - 1)),
            None => format!("{numbered:?}"),
        }
    }

    fn path(&self, last: Origin) -> String {
        let origins = std::iter::successors(Some(last), |origin| match origin {
            Origin::Root { .. } => None,
            Origin::Field { holder, .. } => Some(self.nodes[*holder].origin),
        });
        let origins: Vec<_> = origins.collect();
        let step = |origin: &Origin| match *origin {
            Origin::Root { kind, index } => format!("{}[{index}]", kind.name()),
            Origin::Field { holder, offset } => {
                format!("{} {}", self.describe(holder), self.word_name(holder, offset))
            }
        };
        let steps: Vec<_> = if origins.len() <= PATH_STEPS_SHOWN {
            origins.iter().rev().map(step).collect()
        } else {
            let (near, far) = (PATH_STEPS_SHOWN / 2, origins.len() - PATH_STEPS_SHOWN / 2);
            let gap = format!("({} more)", far - near);
            let first = origins[far..].iter().rev().map(step);
            first.chain([gap]).chain(origins[..near].iter().rev().map(step)).collect()
        };
        steps.join(" -> ")
    }
}
