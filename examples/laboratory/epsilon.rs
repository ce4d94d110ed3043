use gclab_heap::*;

pub const EPSILON: CollectorSpec =
    CollectorSpec { features: &[], ..CollectorSpec::new("epsilon", "never collects", build) };

struct Epsilon {
    space: BumpSpace,
}

fn build(setup: &mut Setup) -> Built {
    Ok(Box::new(Epsilon { space: BumpSpace::new(setup.memory().span()) }))
}

impl Collector for Epsilon {
    fn refill(&mut self, request: Request, runs: &mut Vec<Span>) {
        runs.extend(self.space.take(request));
    }

    fn collect(&mut self, pause: &Pause) -> Outcome {
        Outcome::exhaustive(pause.occupied)
    }
}
