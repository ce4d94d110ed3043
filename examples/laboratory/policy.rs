use gclab::policy::{Feedback, NurseryPolicy};
use gclab::{ByteSize, CollectorSpec, collectors};

pub const PACED: CollectorSpec = CollectorSpec {
    name: "paced",
    summary: "parallel-young, collecting about every 10 ms",
    nursery_policy: || Box::new(Paced),
    ..collectors::PARALLEL_YOUNG
};

struct Paced;

impl NurseryPolicy for Paced {
    fn nursery(&mut self, last: Option<&Feedback>) -> Option<ByteSize> {
        let bytes_per_second = last.map_or(0.0, Feedback::allocation_rate);
        Some(ByteSize((bytes_per_second * 0.010) as u64).max(ByteSize::mib(1)))
    }
}
