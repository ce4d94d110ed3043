//! All that a comparison measured.

use gclab_timing::ByteSize;

use crate::{Experiment, Machine, Mark, Minimum, Sample, Target};

/// The result of an [`Experiment`].
#[derive(Clone, Debug)]
pub struct Comparison {
    /// What was asked for.
    pub experiment: Experiment,
    /// Where it ran.
    pub machine: Machine,
    /// One for each target that was begun.
    pub studies: Vec<Study>,
    /// Whether it was stopped before its end.
    pub interrupted: bool,
}

/// Every variant on one target.
#[derive(Clone, Debug)]
pub struct Study {
    /// The program.
    pub target: Target,
    /// For each of the experiment's variants, its search, if there was one.
    pub minima: Vec<Option<Minimum>>,
    /// The size that heaps are multiples of, if there is one.
    pub baseline: Option<ByteSize>,
    /// The checksum that the most variants computed; in a tie, that of the first of them.
    pub checksum: Option<String>,
    /// By heap from the smallest, and then by variant.
    pub cells: Vec<Cell>,
}

/// One variant in one heap.
#[derive(Clone, Debug)]
pub struct Cell {
    /// An index into the experiment's variants.
    pub variant: usize,
    /// The heap's fixed size.
    pub heap: ByteSize,
    /// The repeats that finished, in the order that they ran.
    pub samples: Vec<Sample>,
    /// What was wrong with a repeat. The others are then no fair sample, and have no summary.
    pub mark: Option<Mark>,
}

impl Cell {
    pub(crate) fn new(variant: usize, heap: ByteSize) -> Cell {
        Cell { variant, heap, samples: Vec::new(), mark: None }
    }

    /// The samples, unless it is marked.
    pub fn sound_samples(&self) -> &[Sample] {
        if self.mark.is_none() { &self.samples } else { &[] }
    }

    fn checksums(&self) -> impl Iterator<Item = &String> {
        self.samples.iter().filter_map(|sample| sample.checksum.as_ref())
    }
}

impl Study {
    pub(crate) fn new(target: Target, variants: usize) -> Study {
        let minima = vec![None; variants];
        Study { target, minima, baseline: None, checksum: None, cells: Vec::new() }
    }

    /// The minimum heap of the variant with this index, if one was found.
    pub fn minimum_heap(&self, variant: usize) -> Option<ByteSize> {
        self.minima[variant].as_ref()?.heap
    }

    pub(crate) fn smallest_minimum(&self) -> Option<ByteSize> {
        (0..self.minima.len()).filter_map(|variant| self.minimum_heap(variant)).min()
    }

    /// `heap` over the baseline.
    pub fn multiple(&self, heap: ByteSize) -> Option<f64> {
        let exact = heap.bytes() as f64 / self.baseline?.bytes() as f64;
        // A heap is a whole number of bytes, which must not turn 1.1 into 1.0999999.
        Some((exact * 1e4).round() / 1e4)
    }

    /// Every mark, from the searches and then the cells, with the index of its variant.
    pub fn marks(&self) -> impl Iterator<Item = (usize, &Mark)> {
        let searches = self.minima.iter().enumerate();
        let searches =
            searches.filter_map(|(index, it)| Some((index, it.as_ref()?.below.as_ref()?)));
        searches.chain(self.cells.iter().filter_map(|it| Some((it.variant, it.mark.as_ref()?))))
    }

    /// Lets the variants vote on the checksum, and marks whatever got another. A collector that
    /// loses objects may fit in a smaller heap than any that is right, so it has no minimum.
    pub(crate) fn settle_checksum(&mut self) {
        if self.checksum.is_none() {
            let first_of = |variant: usize| {
                let searched = self.minima[variant].iter().flat_map(|minimum| &minimum.checksums);
                let cells = self.cells.iter().filter(|cell| cell.variant == variant);
                // The largest heap has the fewest collections in which to go wrong.
                searched.chain(cells.rev().flat_map(Cell::checksums)).next()
            };
            let votes: Vec<_> = (0..self.minima.len()).filter_map(first_of).collect();
            let support = |checksum: &&&String| votes.iter().filter(|it| it == checksum).count();
            self.checksum = votes.iter().rev().max_by_key(support).map(|it| it.to_string());
        }
        let Some(agreed) = &self.checksum else { return };
        let wrong = |got| Mark::WrongChecksum(format!("got {got}, where other runs got {agreed}"));
        for minimum in self.minima.iter_mut().flatten() {
            if let Some(got) = minimum.checksums.iter().find(|got| *got != agreed) {
                (minimum.heap, minimum.below) = (None, Some(wrong(got.clone())));
            }
        }
        for cell in &mut self.cells {
            let got = cell.checksums().find(|got| *got != agreed).cloned();
            cell.mark = got.map(wrong).or(cell.mark.take());
        }
    }
}
