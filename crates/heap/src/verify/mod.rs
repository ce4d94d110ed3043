//! Checks a collector's work, sharing no code with any collector.
//!
//! Before a collection the verifier walks the graph from the roots and copies it. Afterwards it
//! walks it again: the two graphs must be the same but for addresses. It also checks that objects
//! do not overlap, that no reference leads to [freed](crate::Memory::free) memory, that the
//! remembered set is complete, and that memory given to a mutator is really free. A fault is
//! reported with the path from a root to the object concerned.

mod graph;
mod numbers;

use std::collections::BTreeMap;

use bumpalo::Bump;

use self::graph::{Contents, Graph};
use crate::{Address, Collector, LogEntry, Memory, Outcome, Reach, RootRange, Span};

/// A fault in the heap.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}{}", path.as_ref().map_or_default(|path| format!("\n  reached by: {path}")))]
pub struct VerifyError {
    /// What is wrong.
    pub problem: String,
    /// The way from a root to the object concerned, if there is one.
    pub path: Option<String>,
}

/// The graph as it was before a collection. Its contents live in that collection's arena.
#[derive(Debug)]
pub struct Before<'a> {
    graph: Graph,
    contents: Contents<'a>,
}

/// The verifier of one heap.
#[derive(Debug)]
pub struct Verifier {
    memory: Memory,
    /// What was reachable after the last collection.
    survivors: Graph,
    /// The runs handed out since then: ends, by starts.
    handed_out: BTreeMap<Address, Address>,
    /// After an interrupted collection the whole heap is traced, so nothing need be remembered.
    interrupted: bool,
}

impl Verifier {
    /// A verifier for an empty heap.
    pub fn new(memory: Memory) -> Verifier {
        let (survivors, handed_out) = Default::default();
        Verifier { memory, survivors, handed_out, interrupted: false }
    }

    /// Checks the heap as the mutators left it, and copies its graph into `arena`.
    pub fn before<'a>(
        &self,
        arena: &'a Bump,
        roots: &[RootRange],
        log: &[LogEntry],
        collector: &dyn Collector,
    ) -> Result<Before<'a>, VerifyError> {
        let (graph, contents) = Graph::capture(arena, &self.memory, roots)?;
        self.check_remembered(&graph, collector, log)?;
        Ok(Before { graph, contents })
    }

    /// Checks the heap as a collection left it.
    pub fn after(
        &mut self,
        arena: &Bump,
        before: Before,
        roots: &[RootRange],
        collector: &dyn Collector,
        outcome: &Outcome,
    ) -> Result<(), VerifyError> {
        let (graph, contents) = Graph::capture(arena, &self.memory, roots)?;
        graph.check_same(&contents, &before.graph, &before.contents)?;
        self.interrupted = outcome.reach == Reach::Interrupted;
        self.check_remembered(&graph, collector, &[])?;
        let (reported, reachable) = (outcome.retained.objects as usize, graph.objects().len());
        if reported < reachable {
            let problem =
                format!("the collector reports {reported} objects, but {reachable} are reachable");
            return Err(VerifyError { problem, path: None });
        }
        self.survivors = graph;
        self.handed_out.clear();
        Ok(())
    }

    /// Checks memory that the collector gives to a mutator.
    pub fn check_run(&mut self, run: Span) -> Result<(), VerifyError> {
        let memory = format!("the collector handed out {}..{}", run.start, run.end);
        if let Some(index) = self.survivors.object_in(run) {
            return Err(self.survivors.fault(index, format!("is live, but {memory} as free")));
        }
        let earlier = self.handed_out.range(..run.end).next_back();
        if earlier.is_some_and(|(_, &end)| end > run.start) {
            let problem = format!("{memory} twice with no collection between");
            return Err(VerifyError { problem, path: None });
        }
        self.handed_out.insert(run.start, run.end);
        Ok(())
    }

    /// Checks that a young collection would find every reference from an old object to a young
    /// one, and that the barrier would notice a new one.
    fn check_remembered(
        &self,
        graph: &Graph,
        collector: &dyn Collector,
        log: &[LogEntry],
    ) -> Result<(), VerifyError> {
        let Some(spans) = collector.remembered(log).filter(|_| !self.interrupted) else {
            return Ok(());
        };
        let remembered: rustc_hash::FxHashSet<_> =
            spans.into_iter().flat_map(Span::addresses).collect();
        let logged: rustc_hash::FxHashSet<_> = log.iter().map(|entry| entry.object).collect();
        let (objects, watch) = (graph.objects().enumerate(), collector.watch());
        for (index, object) in objects.filter(|(_, object)| !collector.is_young(object.address)) {
            let barred = watch.traps(object.header) || logged.contains(&object.address);
            if !barred && !object.slots.is_empty() {
                let problem = "is old, but the write barrier neither watches it nor has logged it";
                return Err(graph.fault(index, problem));
            }
            for slot in object.slots.addresses() {
                if let Some(target) = self.memory.load(slot).reference()
                    && collector.is_young(target)
                    && !remembered.contains(&slot)
                {
                    let field = graph.word_name(index, slot - object.address);
                    let problem = format!(
                        "is old and its {field} refers to the young object at {target}, but that \
                         slot is not in the remembered set"
                    );
                    return Err(graph.fault(index, problem));
                }
            }
        }
        Ok(())
    }
}
