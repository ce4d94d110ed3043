//! A recorded heap, and programs to run on it.

use std::fs::{self, File};

use gclab::{
    Array, Attachment, ByteSize, CollectorSpec, Heap, HeapBuilder, Mutator, Nil, OutOfMemory, Root,
};
use gclab_report::{Finding, Format, Recording};
use serde_json::Value;
use tempfile::TempDir;

gclab::record! {
    pub struct Link { next: Option<Link> }
}

pub fn fixed(collector: CollectorSpec, mib: u64) -> HeapBuilder {
    Heap::builder().collector(collector).fixed_size(ByteSize::mib(mib)).workers(2)
}

pub struct Recorded {
    pub recording: Recording,
    pub m: Attachment,
    directory: TempDir,
}

impl Recorded {
    pub fn new(builder: HeapBuilder, formats: &[Format]) -> Recorded {
        let directory = TempDir::new().unwrap();
        let recording = formats.iter().fold(Recording::default(), |recording, &format| {
            let file = File::create(directory.path().join(format!("{format:?}")));
            recording.with(format, file.unwrap())
        });
        let m = recording.watch(builder).build().unwrap().attach().unwrap();
        Recorded { recording, m, directory }
    }

    pub fn finish(&self) -> Vec<Finding> {
        self.recording.finish(self.m.heap(), "a test", None).unwrap()
    }

    pub fn read(&self, format: Format) -> String {
        fs::read_to_string(self.directory.path().join(format!("{format:?}"))).unwrap()
    }

    pub fn json(&self, format: Format) -> Value {
        serde_json::from_str(&self.read(format)).unwrap()
    }
}

/// A list of 8-byte links.
pub fn list(m: &mut Mutator, links: u32) -> Result<Root<Option<Link>>, OutOfMemory> {
    let list = m.root(Nil);
    for _ in 0..links {
        let link = Link::new(m, &list)?;
        list.set(link.mutator(), link);
    }
    Ok(list)
}

/// Makes `lists` lists of a kibibyte, each of which lives until `kept` more have been made.
pub fn churn(m: &mut Mutator, kept: usize, lists: usize) {
    let window = Array::<Option<Link>>::new(m, kept, Nil).unwrap().root();
    for index in 0..lists {
        let list = list(m, 128).unwrap();
        window.get(m).set(index % kept, &list);
    }
}
