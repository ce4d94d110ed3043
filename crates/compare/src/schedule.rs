//! Carrying out an experiment: which run comes when.

use std::time::Duration;

use fastrand::Rng;
use gclab_timing::ByteSize;

use crate::{
    Baseline, Cell, Comparison, Experiment, HeapSize, Interrupted, Machine, Minimum, Outcome, Run,
    Runner, Study,
};

/// The run that is about to start, and how far its target has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The run.
    pub run: Run<'a>,
    /// What it is for.
    pub stage: Stage,
    /// The steps of the stage that are done.
    pub done: usize,
    /// All the steps of the stage.
    pub total: usize,
}

/// The two parts of the work on a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Finding the minimum heaps. A step is a variant.
    Searching,
    /// Timing the cells. A step is a run.
    Measuring,
}

impl Experiment {
    /// Does every run, and tells `watch` before each. If the runner is interrupted, the result has
    /// all that had finished.
    pub fn run(&self, runner: &mut dyn Runner, watch: &mut dyn FnMut(Progress)) -> Comparison {
        let order = Rng::with_seed(self.shuffle_seed);
        let mut schedule = Schedule { experiment: self, runner, watch, order };
        let mut studies = Vec::new();
        let ended = self.targets.iter().try_for_each(|target| {
            let study = studies.push_mut(Study::new(target.clone(), self.variants.len()));
            let ended = schedule.study(study);
            study.settle_checksum();
            ended
        });
        let (experiment, interrupted) = (self.clone(), ended.is_err());
        Comparison { experiment, machine: Machine::this(), studies, interrupted }
    }
}

struct Schedule<'a> {
    experiment: &'a Experiment,
    runner: &'a mut dyn Runner,
    watch: &'a mut dyn FnMut(Progress),
    order: Rng,
}

impl Schedule<'_> {
    fn study(&mut self, study: &mut Study) -> Result<(), Interrupted> {
        let Experiment { variants, heaps, baseline, .. } = self.experiment;
        let needs_baseline = heaps.iter().any(|heap| matches!(heap, HeapSize::Multiple(_)));
        if needs_baseline && !matches!(baseline, Baseline::Given(_)) {
            self.search(study)?;
            study.settle_checksum();
        }
        study.baseline = match baseline {
            Baseline::Smallest => study.smallest_minimum(),
            Baseline::Of(label) => {
                let variant = variants.iter().position(|variant| variant.label == *label);
                variant.and_then(|variant| study.minimum_heap(variant))
            }
            Baseline::Given(size) => Some(*size),
        };

        let mut sizes: Vec<_> = heaps.iter().filter_map(|it| it.resolve(study.baseline)).collect();
        sizes.sort();
        sizes.dedup();
        let row = |heap| (0..variants.len()).map(move |variant| Cell::new(variant, heap));
        study.cells = sizes.into_iter().flat_map(row).collect();
        self.measure(study)
    }

    fn search(&mut self, study: &mut Study) -> Result<(), Interrupted> {
        let experiment = self.experiment;
        let total = experiment.variants.len();
        for (done, variant) in experiment.variants.iter().enumerate().filter(|it| it.1.reclaims) {
            let target = &study.target;
            let attempt = |heap, time_limit: Duration| {
                let run = Run { target, variant, heap, time_limit };
                self.start(Progress { run, stage: Stage::Searching, done, total })
            };
            // Ample for any kind of collector, and only two halvings from the answer.
            let guess = study.smallest_minimum().map(|known| ByteSize(4 * known.bytes()));
            let minimum = Minimum::search(experiment, guess.unwrap_or(target.first_heap), attempt)?;
            study.minima[done] = Some(minimum);
        }
        Ok(())
    }

    fn measure(&mut self, study: &mut Study) -> Result<(), Interrupted> {
        let Study { target, minima, cells, .. } = study;
        let Experiment { ref variants, repeats, time_limit, .. } = *self.experiment;
        let mut done = 0;
        for rounds_left in (0..repeats as usize).rev() {
            let mut round: Vec<_> = cells.iter_mut().filter(|cell| cell.mark.is_none()).collect();
            self.order.shuffle(&mut round);
            let mut total = done + round.len() * (rounds_left + 1);
            for cell in round {
                let (variant, heap) = (&variants[cell.variant], cell.heap);
                let shorter = minima[cell.variant].as_ref().and_then(|it| it.time_limit_in(heap));
                let run = Run { target, variant, heap, time_limit: shorter.unwrap_or(time_limit) };
                match self.start(Progress { run, stage: Stage::Measuring, done, total })? {
                    Ok(sample) => cell.samples.push(sample),
                    Err(mark) => (cell.mark, total) = (Some(mark), total - rounds_left),
                }
                done += 1;
            }
        }
        Ok(())
    }

    fn start(&mut self, progress: Progress) -> Result<Outcome, Interrupted> {
        (self.watch)(progress);
        self.runner.run(&progress.run)
    }
}
