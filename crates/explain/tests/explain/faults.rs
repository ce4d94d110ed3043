//! A broken collector can be watched up to its fault, and a large program is refused.

use std::assert_matches;

use gclab_explain::{Error, LinkState, Program, Recording, Variant};
use gclab_heap::*;

use crate::support::{finally, frame, script};

/// Copies what the roots refer to, and no more.
const SHALLOW: CollectorSpec = CollectorSpec {
    options: &[CollectorOption { name: "fault", default: "none", summary: "what else is wrong" }],
    ..CollectorSpec::new("shallow", "forgets to scan", |setup| {
        let (lower, upper) = setup.memory().span().split(setup.capacity() / 2);
        let fault = setup.option_with("fault", str::parse)?;
        Ok(Box::new(Shallow { from: BumpSpace::new(lower), to: BumpSpace::new(upper), fault }))
    })
};

struct Shallow {
    from: BumpSpace,
    to: BumpSpace,
    fault: String,
}

impl Collector for Shallow {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        runs.extend(self.from.take(request));
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        assert!(self.fault != "panics", "not written yet");
        for (root, address) in pause.root_references() {
            let object = pause.memory.object(address);
            loop {
                let copy = self.to.allocate(object.size).unwrap();
                pause.memory.slide(object.span(), copy);
                root.set(Slot::to(copy));
                if self.fault != "loops" {
                    break;
                }
            }
        }
        self.from.clear(pause.memory);
        Outcome::exhaustive(pause.occupied)
    }
}

const PAIR: &str = "new a \n new b record a nil \n";

#[test]
fn an_object_that_is_freed_while_reachable_is_shown_as_lost() {
    let recording = script(&format!("{PAIR} drop a \n collect"), SHALLOW);
    assert!(frame(&recording, "a is still reachable, and so is lost").is_fault);
    assert_eq!(finally(&recording, "b").links[0].state, LinkState::Dangling);
    assert!(recording.fault().unwrap().contains("a is reachable, but was freed"));
}

#[test]
fn a_slot_that_is_not_updated_is_named() {
    let recording = script(&format!("{PAIR} collect"), SHALLOW);
    assert!(frame(&recording, "b.left holds 0x100, but a is at").is_fault);
}

#[test]
fn a_panic_or_an_endless_collection_ends_the_recording() {
    for (fault, told) in [("panics", "not written yet"), ("loops", "does not end")] {
        let recording = script("new a \n collect", Variant::from(SHALLOW).set("fault", fault));
        assert!(recording.fault().unwrap().contains(told), "{:?}", recording.fault());
    }
}

#[test]
fn a_program_too_large_to_draw_is_refused() {
    let objects: String = (0..=Recording::MAX_OBJECTS).map(|it| format!("new a{it}\n")).collect();
    let links =
        (0..12).flat_map(|from| (0..12).map(move |to| format!("link a{from}.left a{to}\n")));
    let rewired: String = (0..12).map(|it| format!("new a{it}\n")).chain(links).collect();
    for (text, excess) in [
        (&*objects, "objects"),
        ("new a \n new b array 500 a", "references"),
        (&rewired, "different arrows"),
        ("garbage 1G", "allocations"),
        (&"collect\n".repeat(2000), "steps"),
    ] {
        let program = Program::script("test", text).unwrap();
        let error = Recording::new(&program, &gclab::collectors::MARK_SWEEP.into()).unwrap_err();
        assert_matches!(&error, Error::TooLarge(what) if what.ends_with(excess));
    }
}
