use gclab_heap::timing::Phase;
use gclab_heap::*;

pub const CHENEY: CollectorSpec = CollectorSpec::new("cheney", "copies breadth first", build);

struct Cheney {
    from_space: BumpSpace,
    to_space: BumpSpace,
    phases: [Phase; 2],
}

fn build(setup: &mut Setup) -> Built {
    let all = setup.memory().span();
    let half = all.len() / 2;
    let [from_space, to_space] =
        [all.start, all.start + half].map(|start| BumpSpace::new(Span::new(start, half)));
    let (_, phases) = setup.kind("Full", "Prepare", |tree| {
        ["Forward Roots", "Scan Copies"].map(|name| tree.serial(Phase::PAUSE, name))
    });
    Ok(Box::new(Cheney { from_space, to_space, phases }))
}

impl Cheney {
    /// The address of the object's copy, which the first visit makes.
    fn forward(&mut self, memory: &Memory, address: Address) -> Address {
        if let Some(copy) = memory.forwarded(address) {
            return copy;
        }
        let object = memory.object(address);
        let copy = self.to_space.allocate(object.size).expect("the halves are equal");
        memory.slide(object.span(), copy);
        memory.forward(address, copy);
        copy
    }
}

impl Collector for Cheney {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        runs.extend(self.from_space.take(request));
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        let (memory, [forward_roots, scan_copies]) = (pause.memory, self.phases);

        let timer = pause.times.time(forward_roots);
        for (root, object) in pause.root_references() {
            root.set(Slot::to(self.forward(memory, object)));
        }
        drop(timer);

        // The copies below `scan` are black, and those from there to the top are grey.
        let _timer = pause.times.time(scan_copies);
        let (mut scan, mut live) = (self.to_space.span().start, Tally::default());
        while scan < self.to_space.top() {
            let grey = memory.object(scan);
            for (slot, object) in memory.references(grey.slots) {
                memory.update(slot, self.forward(memory, object));
            }
            live.count(grey.size);
            scan = grey.span().end;
        }

        self.from_space.clear(memory);
        std::mem::swap(&mut self.from_space, &mut self.to_space);
        Outcome::exhaustive(live)
    }
}
