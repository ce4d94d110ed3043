//! Random scripts.

use fastrand::Rng;
use gclab::{ByteSize, CollectorSpec, Feature};
use gclab_heap::{Request, Slot};

use crate::fixtures::ONLY_SHARE;
use crate::script::{Model, Operand, Place, Script, Settings, Shape, Step};

const SCRIPTS_PER_HEAP: usize = 24;
const MAX_STEPS: usize = 600;
/// Above this much live data a script lets go of some, so that it fits the smallest heap.
const MAX_LIVE: ByteSize = ByteSize::kib(160);

/// The size in MiB, the workers, the stress interval and whether to verify.
const HEAPS: [(u64, usize, Option<u64>, bool); 6] = [
    (1, 1, None, true),
    (1, 1, None, false),
    (2, 1, Some(300), false),
    (1, 3, Some(ONLY_SHARE), false),
    (1, 4, Some(1500), true),
    (5, 2, None, true),
];

/// The scripts of one seed, which use only what `collector` declares.
pub(crate) fn scripts(collector: CollectorSpec, seed: u64) -> impl Iterator<Item = Script> {
    let mut seeds = Rng::with_seed(seed);
    let scale = if collector.supports(Feature::Reclaiming) { 1 } else { 16 };
    let heaps = HEAPS.into_iter().cycle().take(HEAPS.len() * SCRIPTS_PER_HEAP);
    heaps.map(move |(mib, workers, stress, verify)| {
        let weak = collector.supports(Feature::WeakReferences);
        let concurrent = collector.supports(Feature::Concurrency);
        let mut writer = Writer { random: seeds.fork(), weak, concurrent, ..Writer::default() };
        let len = writer.random.usize(..MAX_STEPS);
        while writer.steps.len() < len {
            writer.write();
        }
        writer.steps.push(Step::Collect);
        let heap = ByteSize::mib(mib * scale);
        Script::new(Settings { heap, workers, stress, verify }, writer.steps)
    })
}

#[derive(Default)]
struct Writer {
    random: Rng,
    weak: bool,
    concurrent: bool,
    model: Model,
    steps: Vec<Step>,
    /// The objects that were reachable before the steps being written.
    reachable: Vec<usize>,
}

impl Writer {
    /// Adds a few steps, or none if those that it chooses have nothing to work on.
    fn write(&mut self) -> Option<()> {
        self.reachable = self.model.reachable().order;
        let crowded = self.model.size_of(&self.reachable) > MAX_LIVE;
        let steps = match self.random.u32(if crowded { 0..14 } else { 0..76 }) {
            0..11 => vec![Step::Drop(self.rooted().map(|id| self.name(id))?)],
            11..14 => vec![Step::Pop],
            14..26 => vec![self.new_object()?.1],
            // The slot is then the only path to the new object.
            26..40 => {
                let (name, new) = self.new_object()?;
                vec![
                    new,
                    Step::Link(self.place()?, Operand::Object(name.clone())),
                    Step::Drop(name),
                ]
            }
            40..56 => vec![Step::Link(self.place()?, self.operand())],
            56..59 => vec![Step::Root(self.any().map(|id| self.name(id))?)],
            59..61 => vec![Step::Share(self.object()?)],
            61..66 => vec![Step::Push(self.operand())],
            // Most of the script then runs in mid-cycle, and most cycles reach their end.
            68..75 if self.concurrent => vec![Step::CollectStep; self.random.usize(1..4)],
            66..70 => vec![Step::Garbage(ByteSize::kib(self.random.u64(1..700)))],
            70..74 => vec![Step::CollectYoung],
            _ => vec![Step::Collect],
        };
        self.steps.extend(steps.into_iter().filter(|step| self.model.take(step).is_ok()));
        Some(())
    }

    fn name(&self, id: usize) -> String {
        self.model.objects[id].name.clone()
    }

    fn rooted(&mut self) -> Option<usize> {
        self.random.choice(self.model.roots.keys()).copied()
    }

    fn any(&mut self) -> Option<usize> {
        self.random.choice(&self.reachable).copied()
    }

    /// Mostly one with a root, so that a script's steps tend to meet on the same few objects.
    fn likely(&mut self) -> Option<usize> {
        if self.random.u32(..12) == 0 { self.any() } else { self.rooted() }
    }

    fn object(&mut self) -> Option<String> {
        self.likely().map(|id| self.name(id))
    }

    fn operand(&mut self) -> Operand {
        match self.random.u32(..9) {
            0 => Operand::Nil,
            1 => Operand::Int(self.random.i32(Slot::MIN_INT..=Slot::MAX_INT)),
            2 => Operand::Bool(self.random.bool()),
            _ => self.object().map_or(Operand::Nil, Operand::Object),
        }
    }

    fn place(&mut self) -> Option<Place> {
        if self.random.u32(..10) == 0 {
            return self.random.choice(0..self.model.stack.len()).map(Place::Stack);
        }
        let holder = self.likely()?;
        let holder = &self.model.objects[holder];
        let index = self.random.choice(0..holder.slots())?;
        Some(match holder.shape {
            Shape::Record(..) => Place::Field(holder.name.clone(), index),
            _ => Place::Element(holder.name.clone(), index),
        })
    }

    /// Mostly short, and otherwise medium, around where objects become large, or beyond that.
    fn len(&mut self, element_bytes: usize) -> usize {
        let large = Request::MAX_NEED.size().bytes() as usize / element_bytes;
        let range = match self.random.u32(..13) {
            0..8 => 0..14,
            8..11 => 14..300,
            11 => large - 10..large + 2,
            _ => large..4 * large,
        };
        self.random.usize(range)
    }

    fn new_object(&mut self) -> Option<(String, Step)> {
        let shape = match self.random.u32(..if self.weak { 11 } else { 9 }) {
            0..4 => Shape::Record(self.operand(), self.operand()),
            4..7 => Shape::Array(self.len(4), self.operand()),
            7 => Shape::Bytes(self.len(1)),
            8 => Shape::Numbers(self.len(8)),
            9 => Shape::Weak(self.object()?),
            _ => Shape::Ephemeron(self.object()?, self.operand()),
        };
        let name = format!("o{}", self.model.objects.len());
        Some((name.clone(), Step::New(name, shape)))
    }
}
