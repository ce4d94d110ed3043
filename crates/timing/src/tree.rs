//! Declaring the phases and counters of one kind of collection.

use log::Level;

use crate::slots::Column;

/// A phase of a [`PhaseTree`]. It means nothing to any other tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Phase(u32);

impl Phase {
    /// The whole pause: the root of every tree.
    pub const PAUSE: Phase = Phase(0);
}

/// A count of one phase's work items. It means nothing to any other tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Counter(u32);

/// The log target under which a phase prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// `gc::phases`, the default.
    Phases,
    /// `gc::phases::ref`, for reference processing.
    References,
}

impl Target {
    /// The target as `log` knows it.
    pub fn name(self) -> &'static str {
        match self {
            Target::Phases => "gc::phases",
            Target::References => "gc::phases::ref",
        }
    }
}

/// The phases and counters of one kind of collection.
///
/// A *serial* phase has one time, and a *parallel* phase has one for each worker. A serial phase
/// with parallel children is a *section*: workers enter and leave it, and it gains the rows GC
/// Worker Start, Other, Total and End. Its serial children are work done while no worker is in it.
/// Children print in the order of their declaration.
///
/// ```
/// use gclab_timing::{Phase, PhaseTree};
///
/// let mut tree = PhaseTree::new("Young");
/// let evacuate = tree.serial(Phase::PAUSE, "Evacuate Collection Set");
/// let copy = tree.parallel(evacuate, "Object Copy");
/// let copied = tree.counter(copy, "Copied Objects");
///
/// assert_eq!(tree.find_phase("Object Copy"), Some(copy));
/// assert_eq!(tree.find_counter(copy, "Copied Objects"), Some(copied));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PhaseTree {
    kind: &'static str,
    /// A parent comes before its children.
    phases: Vec<PhaseNode>,
    counters: Vec<CounterNode>,
    serial_columns: usize,
    worker_columns: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PhaseNode {
    pub name: &'static str,
    pub parent: Option<Phase>,
    pub children: Vec<Phase>,
    pub counters: Vec<Counter>,
    pub column: Column,
    /// The section that a parallel phase is in. `None` for a serial phase.
    pub section: Option<Phase>,
    /// Present if the phase is itself a section.
    pub visits: Option<VisitColumns>,
    pub level: Level,
    /// `None` to follow the parent.
    pub target: Option<Target>,
    pub optional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CounterNode {
    pub name: &'static str,
    pub column: Column,
}

/// When each worker first entered a section, when it last left, and how long it was inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VisitColumns {
    pub start: Column,
    pub end: Column,
    pub total: Column,
}

impl PhaseTree {
    /// A tree of only [`Phase::PAUSE`], for the collections called `kind`, such as "Young".
    pub fn new(kind: &'static str) -> PhaseTree {
        let (phases, counters) = (Vec::new(), Vec::new());
        let mut tree = PhaseTree { kind, phases, counters, serial_columns: 0, worker_columns: 0 };
        tree.add_phase(None, "Pause", None);
        tree
    }

    /// The name of this kind of collection.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// Declares a phase that has one time.
    ///
    /// # Panics
    /// If `parent` is parallel.
    pub fn serial(&mut self, parent: Phase, name: &'static str) -> Phase {
        assert!(
            !self.is_parallel(parent),
            "serial phase {name:?} cannot be part of parallel phase {:?}",
            self.name(parent)
        );
        self.add_phase(Some(parent), name, None)
    }

    /// Declares a phase that has a time for each worker. A serial `parent` becomes a section.
    pub fn parallel(&mut self, parent: Phase, name: &'static str) -> Phase {
        let section = self.node(parent).section.unwrap_or(parent);
        if self.node(section).visits.is_none() {
            let [start, end, total] = [(); 3].map(|()| self.add_column(true));
            self.node_mut(section).visits = Some(VisitColumns { start, end, total });
        }
        self.add_phase(Some(parent), name, Some(section))
    }

    /// Declares a counter, which has a value for each worker if `phase` is parallel.
    pub fn counter(&mut self, phase: Phase, name: &'static str) -> Counter {
        let counter = Counter(self.counters.len() as u32);
        let column = self.add_column(self.is_parallel(phase));
        self.counters.push(CounterNode { name, column });
        self.node_mut(phase).counters.push(counter);
        counter
    }

    /// Sets the level at which `phase` and its counters print, in place of `Debug`. A phase never
    /// prints at a level at which its parent does not.
    pub fn set_level(&mut self, phase: Phase, level: Level) {
        self.node_mut(phase).level = level;
    }

    /// Sets the log target of `phase`, and of those phases under it that set none of their own.
    pub fn set_target(&mut self, phase: Phase, target: Target) {
        self.node_mut(phase).target = Some(target);
    }

    /// Marks `phase` as part of a feature that may be off: when unset it prints nothing, rather
    /// than `skipped`.
    pub fn optional(&mut self, phase: Phase) {
        self.node_mut(phase).optional = true;
    }

    /// Every phase in the order of declaration, starting with [`Phase::PAUSE`].
    pub fn phases(&self) -> impl Iterator<Item = Phase> + use<> {
        (0..self.phases.len() as u32).map(Phase)
    }

    /// The first phase that was declared as `name`.
    pub fn find_phase(&self, name: &str) -> Option<Phase> {
        self.phases().find(|&phase| self.name(phase) == name)
    }

    /// The counter of `phase` that was declared as `name`.
    pub fn find_counter(&self, phase: Phase, name: &str) -> Option<Counter> {
        let mut counters = self.node(phase).counters.iter().copied();
        counters.find(|&counter| self.counter_node(counter).name == name)
    }

    /// The name that `phase` was declared with.
    pub fn name(&self, phase: Phase) -> &'static str {
        self.node(phase).name
    }

    /// The phase that `phase` is part of. Only [`Phase::PAUSE`] has none.
    pub fn parent(&self, phase: Phase) -> Option<Phase> {
        self.node(phase).parent
    }

    /// Whether `phase` has a time for each worker.
    pub fn is_parallel(&self, phase: Phase) -> bool {
        self.node(phase).section.is_some()
    }

    #[inline]
    pub(crate) fn node(&self, phase: Phase) -> &PhaseNode {
        &self.phases[phase.0 as usize]
    }

    #[inline]
    pub(crate) fn counter_node(&self, counter: Counter) -> &CounterNode {
        &self.counters[counter.0 as usize]
    }

    /// How many serial slots a table needs, and how many for each worker.
    pub(crate) fn columns(&self) -> (usize, usize) {
        (self.serial_columns, self.worker_columns)
    }

    fn node_mut(&mut self, phase: Phase) -> &mut PhaseNode {
        &mut self.phases[phase.0 as usize]
    }

    fn add_phase(
        &mut self,
        parent: Option<Phase>,
        name: &'static str,
        section: Option<Phase>,
    ) -> Phase {
        let phase = Phase(self.phases.len() as u32);
        let column = self.add_column(section.is_some());
        self.phases.push(PhaseNode {
            name,
            parent,
            children: Vec::new(),
            counters: Vec::new(),
            column,
            section,
            visits: None,
            level: Level::Debug,
            target: None,
            optional: false,
        });
        if let Some(parent) = parent {
            self.node_mut(parent).children.push(phase);
        }
        phase
    }

    fn add_column(&mut self, per_worker: bool) -> Column {
        let used = if per_worker { &mut self.worker_columns } else { &mut self.serial_columns };
        *used += 1;
        Column { per_worker, index: *used - 1 }
    }
}
