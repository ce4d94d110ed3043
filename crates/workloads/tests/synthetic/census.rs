//! Runs `synthetic`, and looks at its live objects as it goes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use gclab::{Address, Heap, HeapBuilder, LiveGraph, Snapshot, collectors};
use gclab_heap::RootKind;
use gclab_workloads::{Params, SYNTHETIC};

pub const MIB: f64 = (1 << 20) as f64;

/// 1 MiB of live data, and then `settings`, which are `KEY=VALUE`s with spaces between.
pub fn params(settings: &str) -> Params {
    let mut params = SYNTHETIC.default_params();
    for setting in ["live=1M"].into_iter().chain(settings.split_whitespace()) {
        let (key, value) = setting.split_once('=').unwrap();
        params.set(key, value).unwrap();
    }
    params
}

/// Gives the checksum and the heap's figures.
pub fn run(builder: HeapBuilder, size: u32, settings: &str) -> (u64, Snapshot) {
    let heap = builder.build().unwrap();
    let checksum = SYNTHETIC.run_with(&mut heap.attach().unwrap(), size, 1, &params(settings));
    (checksum.unwrap(), heap.snapshot())
}

pub fn figures(size: u32, settings: &str) -> Snapshot {
    run(Heap::builder(), size, settings).1
}

/// The live objects at one moment.
pub struct Census {
    pub objects: HashMap<Address, Object>,
    pub roots: Vec<RootKind>,
}

pub struct Object {
    pub name: &'static str,
    pub bytes: u64,
    /// The objects that its slots refer to.
    pub targets: Vec<Address>,
}

impl Census {
    fn of(graph: &LiveGraph) -> Census {
        let objects = graph.objects().map(|(object, info)| {
            let targets = graph.references(&object).map(|it| it.target).collect();
            (
                object.address,
                Object { name: info.name(), bytes: object.size.size().bytes(), targets },
            )
        });
        Census { objects: objects.collect(), roots: graph.roots().map(|root| root.0).collect() }
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Object> {
        self.objects.values().filter(move |object| object.name == name)
    }

    pub fn count(&self, name: &str) -> usize {
        self.named(name).count()
    }

    pub fn roots_of(&self, kind: RootKind) -> usize {
        self.roots.iter().filter(|&&other| other == kind).count()
    }
}

/// What `look` sees at about 20 even intervals, counted in objects, over a run.
pub fn watch<T: Send + 'static>(size: u32, settings: &str, look: fn(&LiveGraph) -> T) -> Vec<T> {
    let interval = figures(size, settings).allocated_objects / 20;
    let seen = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&seen);
    // Its every collection is a full one, and in this heap only stress causes any.
    let collector = *collectors::ALL.iter().find(|it| it.name == "semispace").unwrap();
    let builder = Heap::builder().collector(collector).fixed_size(gclab::ByteSize::mib(256));
    let builder = builder.stress(interval.max(1));
    run(
        builder.inspector(move |world| sink.lock().unwrap().push(look(&world.live_graph()))),
        size,
        settings,
    );
    std::mem::take(&mut seen.lock().unwrap())
}

/// The live data in MiB, over a run.
pub fn live_mib(size: u32, settings: &str) -> Vec<f64> {
    watch(size, settings, |graph| {
        graph.objects().map(|it| it.0.size.size().bytes() as f64 / MIB).sum()
    })
}

/// A census near the end of a short run.
pub fn census(settings: &str) -> Census {
    watch(2, settings, Census::of).pop().unwrap()
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual / expected - 1.0).abs() <= tolerance, "{actual} is not near {expected}");
}
