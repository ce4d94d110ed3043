//! The last frame, which is built from events, is what the real heap holds.

use std::collections::BTreeSet;
use std::thread;

use gclab::{CollectorSpec, Feature, collectors};
use gclab_check::script::{Operand, Place, Script, Settings, Shape, Step};
use gclab_explain::{Contents, Fate, Frame, Link, ObjectState, SCENARIOS, Session};
use gclab_heap::{LiveGraph, Reference};

use crate::{cheney, mark_compact, reference_counting};

/// Just long enough to be a large object.
const LARGE_ARRAY: usize = 2050;

fn collectors() -> impl Iterator<Item = CollectorSpec> {
    let own = [cheney::CHENEY, mark_compact::MARK_COMPACT, reference_counting::REFERENCE_COUNTING];
    collectors::ALL.iter().copied().chain(own)
}

/// Steps among twenty objects, of which `Script::new` keeps those that are possible.
fn random_script(seed: u64, collector: &CollectorSpec) -> Script {
    let mut random = fastrand::Rng::with_seed(seed);
    let has_weak = collector.supports(Feature::WeakReferences);
    let steps = (0..150).map(|_| {
        let [name, other, third] = [(); 3].map(|()| format!("n{}", random.u8(..20)));
        let value = Operand::Object(other);
        match random.u8(..40) {
            0..8 => Step::New(name, Shape::Record(Operand::Nil, Operand::Int(7))),
            8 => {
                let len = if random.u8(..3) == 0 { LARGE_ARRAY } else { random.usize(..300) };
                Step::New(name, Shape::Array(len, Operand::Nil))
            }
            9 | 10 if has_weak => Step::New(name, Shape::Weak(third)),
            11 | 12 if has_weak => Step::New(name, Shape::Ephemeron(third, value)),
            13..16 => Step::Link(Place::Element(name, random.usize(..200)), value),
            16..22 => Step::Drop(name),
            22 => Step::Push(value),
            23 => Step::Share(name),
            24 => Step::Collect,
            25 | 26 => Step::CollectYoung,
            27 | 28 => Step::CollectStep,
            29 => Step::Garbage(gclab::ByteSize::kib(random.u64(1..300))),
            _ => Step::Link(Place::Field(name, random.usize(..2)), value),
        }
    });
    Script::new(Settings { verify: seed.is_multiple_of(2), ..Settings::DEFAULT }, steps)
}

/// The references between reachable objects: each one's holder, field and target.
type Links = BTreeSet<(u32, String, u32)>;

fn real_links(graph: &LiveGraph) -> Links {
    let links = graph.objects().flat_map(|(object, info)| {
        let link = move |it: Reference| {
            (object.address.offset(), info.word_name(it.offset), it.target.offset())
        };
        Vec::from_iter(graph.references(&object).map(link))
    });
    links.collect()
}

fn replayed_links(frame: &Frame) -> Links {
    let is_live = |link: &Link| frame.objects[link.target].is_reachable;
    // An ephemeron whose key has died counts for nothing, even before it is cleared.
    let is_spent =
        |object: &ObjectState| object.links.iter().any(|it| it.field == ".key" && !is_live(it));
    let holders = frame.objects.iter().filter(|object| object.is_reachable && !is_spent(object));
    let links = holders.flat_map(|object| object.links.iter().map(|link| (object.address, link)));
    links
        .filter(|(_, link)| is_live(link))
        .map(|(at, it)| (at, it.field.clone(), it.address))
        .collect()
}

fn assert_replays(script: &Script, collector: CollectorSpec) {
    let context = format!("on {}:\n{script}", collector.name);
    let session = Session::new(&collector.into());
    let mut interpreter = session.run_script(script).unwrap();
    let recording = session.finish().unwrap();
    assert_eq!((recording.fault(), recording.unseen_writes()), (None, 0), "{context}");
    let wrong = recording.frames().iter().find(|frame| frame.is_fault);
    assert_eq!(wrong.map(|frame| &frame.sentence), None, "{context}");

    let last = recording.frames().last().unwrap();
    let live: Vec<_> = last.objects.iter().filter(|object| object.is_reachable).collect();
    let replayed: Vec<_> = live.iter().map(|object| (&*object.name, object.address)).collect();
    let real = interpreter.reachable().unwrap().into_iter();
    assert_eq!(replayed, Vec::from_iter(real.map(|(name, at)| (name, at.offset()))), "{context}");
    assert!(live.iter().all(|object| object.fate == Fate::Kept), "{context}");
    assert_eq!(replayed_links(last), interpreter.mutator().inspect(real_links), "{context}");

    let is_kept = |object: usize| last.objects[object].fate == Fate::Kept;
    let kept = last.cells.iter().filter(|cell| match cell.contents {
        Contents::Object { object } => is_kept(object),
        contents => contents == Contents::Other,
    });
    let kept: u64 = kept.map(|cell| u64::from(cell.end - cell.start)).sum();
    assert_eq!(kept, interpreter.heap().snapshot().used.bytes(), "{context}");
}

#[test]
fn every_scenario_replays_to_the_real_heap_on_every_collector() {
    for collector in collectors() {
        for scenario in SCENARIOS {
            let can_run = match scenario.name {
                "weak-reference" => collector.supports(Feature::WeakReferences),
                "fragmentation" => ["parallel-young", "immix", "concurrent", "mark-compact"]
                    .contains(&collector.name),
                _ => true,
            };
            if can_run {
                assert_replays(&scenario.text.parse().unwrap(), collector);
            }
        }
    }
}

#[test]
fn random_scripts_replay_to_the_real_heap_on_every_collector() {
    thread::scope(|scope| {
        for collector in collectors() {
            let replay = move |seed| assert_replays(&random_script(seed, &collector), collector);
            scope.spawn(move || (0..30).for_each(replay));
        }
    });
}
