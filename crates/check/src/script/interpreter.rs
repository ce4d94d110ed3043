//! Runs steps on a heap and on the model, and compares the two after every collection.

use std::sync::Arc;

use gclab::{
    Any, Attachment, BuildError, ByteSize, CollectorSpec, Feature, Heap, HeapBuilder, Root,
    SharedRoot, Unsupported, Value,
};
use gclab_heap::{Address, Request};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::compare::Comparison;
use super::model::{Id, Model, Via};
use super::{Operand, Place, Settings, Shape, Step, objects};
use crate::fixtures::garbage;
use crate::{Fault, FaultKind, watchdog};

/// How many of the objects that should have been freed a message names.
const NAMES_SHOWN: usize = 5;

#[derive(Debug)]
enum Handle {
    Local(Root<Any>),
    Shared(SharedRoot<Any>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    pub(super) address: Address,
    /// How many collections came before the object.
    pub(super) born: u64,
}

/// What the latest collection reported.
#[derive(Clone, Copy, Debug, Default)]
struct Latest {
    collections: u64,
    objects: u64,
    size: ByteSize,
}

/// Runs a script's steps on a heap of its own, and checks the heap after every collection.
///
/// A collector's panic is a [`Fault`] like any other. Its endless loop is not caught:
/// [`Kit::replay`](crate::Kit::replay) adds a watchdog.
#[derive(Debug)]
pub struct Interpreter {
    pub(super) model: Model,
    roots: FxHashMap<Id, Handle>,
    /// Each object, as of its allocation or the last comparison.
    pub(super) last_seen: Vec<Sighting>,
    pub(super) mutator: Attachment,
    settings: Settings,
    latest: Arc<Mutex<Latest>>,
    /// The collections that a comparison has followed.
    compared: u64,
    /// Whether a `garbage` step has run.
    made_garbage: bool,
    moves: u64,
}

impl Interpreter {
    /// Builds `heap`, with `settings` in place of its own, and attaches this thread to it.
    pub fn new(heap: HeapBuilder, settings: Settings) -> Result<Interpreter, BuildError> {
        let latest = Arc::<Mutex<Latest>>::default();
        let noted = Arc::clone(&latest);
        let heap = settings.apply(heap).on_collection(move |_, collection| {
            let (objects, size) = (collection.objects_after, collection.after);
            *noted.lock() = Latest { collections: collection.id + 1, objects, size };
        });
        Ok(Interpreter {
            model: Model::default(),
            roots: FxHashMap::default(),
            last_seen: Vec::new(),
            mutator: heap.build()?.attach().expect("the heap is new"),
            settings,
            latest,
            compared: 0,
            made_garbage: false,
            moves: 0,
        })
    }

    /// The heap.
    pub fn heap(&self) -> &Heap {
        self.mutator.heap()
    }

    /// The mutator, for a tool to look at the heap with. The model knows of nothing that it changes.
    pub fn mutator(&mut self) -> &mut gclab::Mutator {
        &mut self.mutator
    }

    /// How many times an object has been found at a new address.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// Checks the heap now, and gives the name and address of each reachable object, oldest first.
    pub fn reachable(&self) -> Result<Vec<(&str, Address)>, Fault> {
        let found = Comparison::run(self, false)?;
        let objects = self.model.objects.iter().enumerate();
        Ok(objects.filter_map(|(id, it)| Some((&*it.name, found.get(&id)?.address()?))).collect())
    }

    /// Takes one step. After a fault the heap is of no further use.
    pub fn step(&mut self, step: &Step) -> Result<(), Fault> {
        let impossible = |problem| Fault::new(FaultKind::Impossible, problem);
        self.model.check(step).map_err(impossible)?;
        if let Step::New(_, Shape::Weak(_) | Shape::Ephemeron(..)) = step {
            Unsupported::check(&self.collector(), Feature::WeakReferences)
                .map_err(|lacking| impossible(lacking.to_string()))?;
        }
        let full = *step == Step::Collect;
        watchdog::catch(|| self.perform(step)).unwrap_or_else(|it| Err(self.explain(it, full)))?;
        self.model.apply(step);
        self.compare_if_collected(full)?;
        if full { self.check_reclaimed() } else { Ok(()) }
    }

    fn perform(&mut self, step: &Step) -> Result<(), Fault> {
        match step {
            Step::New(_, shape) => self.allocate(shape)?,
            Step::Link(Place::Stack(index), value) => {
                self.mutator.stack().set(*index, &self.hold(value)?);
            }
            Step::Link(Place::Field(name, index) | Place::Element(name, index), value) => {
                if objects::write(self.find(name)?, *index, &self.hold(value)?).is_none() {
                    return Err(self.reachable().expect_err("the holder is damaged"));
                }
            }
            Step::Root(name) => self.set_root(name, |object| Handle::Local(object.root()))?,
            Step::Share(name) => {
                self.set_root(name, |object| Handle::Shared(object.mutator().shared_root(object)))?;
            }
            Step::Drop(name) => drop(self.roots.remove(&self.model.id(name))),
            Step::Push(value) => self.mutator.stack().push(&self.hold(value)?),
            Step::Pop => _ = self.mutator.stack().pop(),
            Step::Garbage(size) => {
                for _ in 0..size.bytes().div_ceil(1024) {
                    garbage(&mut self.mutator).map_err(|_| self.shortage(ByteSize::kib(1)))?;
                    self.made_garbage = true;
                    self.compare_if_collected(false)?;
                }
            }
            Step::Collect => self.mutator.collect(),
            Step::CollectYoung => self.mutator.collect_young(),
            Step::CollectStep => self.mutator.collect_step(),
        }
        Ok(())
    }

    fn allocate(&mut self, shape: &Shape) -> Result<(), Fault> {
        let held = match shape {
            Shape::Record(left, right) => vec![self.hold(left)?, self.hold(right)?],
            Shape::Array(_, fill) => vec![self.hold(fill)?],
            Shape::Bytes(_) | Shape::Numbers(_) => Vec::new(),
            Shape::Weak(target) => vec![self.find(target)?.root()],
            Shape::Ephemeron(key, value) => vec![self.find(key)?.root(), self.hold(value)?],
        };
        let id = self.last_seen.len();
        let root = objects::allocate(&mut self.mutator, id, shape, &held);
        let root = root.map_err(|_| self.shortage(shape.size()))?;
        let address = root.get(&self.mutator).address().expect("it is an object");
        self.last_seen.push(Sighting { address, born: self.latest.lock().collections });
        self.roots.insert(id, Handle::Local(root));
        Ok(())
    }

    fn set_root(&mut self, name: &str, handle: fn(Value) -> Handle) -> Result<(), Fault> {
        let handle = handle(self.find(name)?);
        self.roots.insert(self.model.id(name), handle);
        Ok(())
    }

    fn hold(&self, operand: &Operand) -> Result<Root<Any>, Fault> {
        objects::root_of(&self.mutator, operand, |name| Ok(self.find(name)?.root()))
    }

    fn find(&self, name: &str) -> Result<Value<'_>, Fault> {
        let id = self.model.id(name);
        self.follow_leads(id).map_or_else(|| Ok(Comparison::run(self, false)?[&id]), Ok)
    }

    /// The object, if the path that the model knows of leads to where it was last seen.
    fn follow_leads(&self, id: Id) -> Option<Value<'_>> {
        let value = self.model.known_path(id)?.into_iter().try_rfold(None, |holder, via| {
            Some(Some(match via {
                Via::Root(id) => self.rooted(id),
                Via::Stack(index) => self.mutator.stack().get(index),
                Via::Slot(_, index) => objects::read(holder?, index)?,
                Via::Key(_) => return None,
            }))
        })?;
        value.filter(|value| value.address() == Some(self.last_seen[id].address))
    }

    pub(super) fn rooted(&self, id: Id) -> Value<'_> {
        match &self.roots[&id] {
            Handle::Local(root) => root.get(&self.mutator),
            Handle::Shared(root) => root.get(&self.mutator),
        }
    }

    pub(super) fn collector(&self) -> CollectorSpec {
        self.heap().collector()
    }

    pub(super) fn is_poisoning(&self) -> bool {
        self.settings.verify
    }

    fn compare_if_collected(&mut self, full: bool) -> Result<(), Fault> {
        let collections = self.latest.lock().collections;
        if std::mem::replace(&mut self.compared, collections) == collections {
            return Ok(());
        }
        let found = Comparison::run(self, full)?.into_iter();
        let addresses: Vec<_> = found.filter_map(|(id, it)| Some((id, it.address()?))).collect();
        for (id, address) in addresses {
            let before = std::mem::replace(&mut self.last_seen[id].address, address);
            self.moves += u64::from(before != address);
        }
        Ok(())
    }

    /// Checks what a full collection says that it has left.
    fn check_reclaimed(&self) -> Result<(), Fault> {
        let (Latest { objects, size, .. }, collector) = (*self.latest.lock(), self.collector());
        let reachable = self.model.reachable();
        let allowed = self.model.may_remain(&reachable, &collector);
        let (live, live_size) = (reachable.order.len(), self.model.size_of(&reachable.order));
        let too_many = objects > allowed.len() as u64 || size > self.model.size_of(&allowed);
        let too_few = objects < live as u64 || size < live_size;
        if !(too_few || too_many && collector.supports(Feature::Reclaiming)) {
            return Ok(());
        }
        let figures = format!(
            "a full collection reports {size_in_bytes} bytes kept (objects: {objects}), and {} are \
             reachable (objects: {live})",
            live_size.bytes(),
            size_in_bytes = size.bytes()
        );
        let dead = (0..self.model.objects.len()).filter(|&id| !reachable.contains(id));
        let mut dead: Vec<_> =
            dead.map(|id| &*self.model.objects[id].name).take(NAMES_SHOWN).collect();
        dead.extend(self.made_garbage.then_some("what `garbage` made"));
        Err(if too_few || dead.is_empty() {
            Fault::new(FaultKind::Miscounted, format!("the collector miscounts objects: {figures}"))
                .with_hint(
                    "`Outcome::retained` counts each object that is kept once, with its size",
                )
        } else {
            let problem = format!("the collector keeps garbage ({}): {figures}", dead.join(", "));
            Fault::new(FaultKind::Leaked, problem).with_hint(
                "are the marks of the last collection cleared, and is all that no root leads to \
                 freed? A collector that cannot free cycles leaves out `Feature::Cycles`",
            )
        })
    }

    /// Judges a failed allocation. A collector may keep a copy reserve, and its free memory may be
    /// in pieces too small for a large object, so only a heap that is mostly free is a fault.
    fn shortage(&self, request: ByteSize) -> Fault {
        let (collector, heap) = (self.collector(), self.settings.heap);
        let held = self.model.size_of(&self.model.may_remain(&self.model.reachable(), &collector));
        let problem = format!(
            "out of memory: no room for {request}, with {held} of {heap} held by named objects"
        );
        let share = if request > (Request::MAX_NEED / 2).size() { 16 } else { 4 };
        let crowded = (held + request).bytes() > heap.bytes() / share;
        if crowded || !collector.supports(Feature::Reclaiming) {
            return Fault::new(FaultKind::Impossible, problem)
                .with_hint("ask for a larger heap at the top of the script, as in `heap 16M`");
        }
        Fault::new(FaultKind::Leaked, problem).with_hint(
            "the memory of dead objects is never reused: `refill` must hand out what `collect` frees",
        )
    }

    /// Puts the verifier's complaint in the script's terms. The heap can still be read.
    fn explain(&self, panic: Fault, full: bool) -> Fault {
        if panic.kind != FaultKind::Verification {
            return panic;
        }
        let found = match Comparison::run(self, full) {
            Ok(found) => found,
            Err(difference) => return difference,
        };
        let entry = |(&id, it): (&Id, &Value)| Some((it.address()?.to_string(), id));
        let ids: FxHashMap<_, _> = found.iter().filter_map(entry).collect();
        // Each "at ADDRESS" that is an object's becomes its name. The first is the one at fault.
        let (mut parts, mut path) = (panic.problem.split(" at "), None);
        let mut problem = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let end = part.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(part.len());
            let Some(&id) = ids.get(&part[..end]) else {
                problem += &format!(" at {part}");
                continue;
            };
            problem += &format!(" {}{}", self.model.objects[id].name, &part[end..]);
            let reachable = self.model.reachable();
            path.get_or_insert(self.model.path(&reachable, reachable.via[&id]));
        }
        Fault { problem, path: path.or(panic.path), ..panic }
    }
}
