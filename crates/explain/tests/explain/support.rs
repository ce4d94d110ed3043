//! Short ways to record and to read recordings.

use gclab_explain::{Frame, ObjectState, Program, Recording, SCENARIOS, Variant};

pub fn scenario(name: &str, variant: impl Into<Variant>) -> Recording {
    let scenario = SCENARIOS.iter().find(|scenario| scenario.name == name).unwrap();
    Recording::new(&scenario.program(), &variant.into()).unwrap()
}

pub fn script(text: &str, variant: impl Into<Variant>) -> Recording {
    Recording::new(&Program::script("test", text).unwrap(), &variant.into()).unwrap()
}

/// The first frame whose sentence has `text` in it.
#[track_caller]
pub fn frame<'a>(recording: &'a Recording, text: &str) -> &'a Frame {
    let sentences = || Vec::from_iter(recording.frames().iter().map(|frame| &frame.sentence));
    let found = recording.frames().iter().find(|frame| frame.sentence.contains(text));
    found.unwrap_or_else(|| panic!("no {text:?} in {:#?}", sentences()))
}

/// An object as the last frame has it.
pub fn finally<'a>(recording: &'a Recording, name: &str) -> &'a ObjectState {
    let objects = &recording.frames().last().unwrap().objects;
    objects.iter().find(|object| object.name == name).unwrap()
}
