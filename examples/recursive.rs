//! `gclab check` on a user's own collector, which prints, and recurses until its stack overflows.
//! It is its own command line, so that `check` can start it.

use std::collections::HashSet;
use std::env;
use std::process::{Command, ExitCode};

use gclab_cli::Catalog;
use gclab_heap::*;

const RECURSIVE: CollectorSpec = CollectorSpec {
    features: &[],
    ..CollectorSpec::new("recursive", "marks by recursion, and frees nothing", |setup| {
        Ok(Box::new(Recursive(BumpSpace::new(setup.memory().span()))))
    })
};

struct Recursive(BumpSpace);

fn mark(memory: &Memory, object: Address, marked: &mut HashSet<Address>) {
    if marked.insert(object) {
        let children = memory.references(memory.object(object).slots);
        children.for_each(|(_, child)| mark(memory, child, marked));
    }
}

impl Collector for Recursive {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        runs.extend(self.0.take(request));
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        let mut marked = HashSet::new();
        pause.root_references().for_each(|(_, object)| mark(pause.memory, object, &mut marked));
        print!("marked {}", marked.len());
        Outcome::exhaustive(pause.occupied)
    }
}

fn main() -> ExitCode {
    if env::args().any(|word| word == "--only") {
        return gclab_cli::main(Catalog::bundled().with_collector(RECURSIVE), env::args_os());
    }
    let output = Command::new(env::current_exe().unwrap())
        .args(["check", "--collector", "recursive", "--only", "sharing,cycles,deep-chains"])
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{text}");
    assert!(text.contains("deep-chains: the collector overflowed its stack"), "{text}");
    assert!(text.ends_with("recursive: 1 passed, 1 failed, 1 skipped\n"), "{text}");
    ExitCode::SUCCESS
}
