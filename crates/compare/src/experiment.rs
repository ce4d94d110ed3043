//! What to compare, and how thoroughly.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use gclab_timing::ByteSize;

use crate::Variant;

/// The plan of a comparison. [`run`](Experiment::run) carries it out.
#[derive(Clone, Debug)]
pub struct Experiment {
    /// The programs, each of which is studied in turn.
    pub targets: Vec<Target>,
    /// The contenders.
    pub variants: Vec<Variant>,
    /// The heaps that every variant gets.
    pub heaps: Vec<HeapSize>,
    /// What a [`HeapSize::Multiple`] is a multiple of.
    pub baseline: Baseline,
    /// The runs of each cell.
    pub repeats: u32,
    /// The longest that any run may take.
    pub time_limit: Duration,
    /// In the search for a minimum, a heap is too small if the run takes this many times as long as
    /// the variant's fastest. Just above its live data a collector does little but collect.
    pub slowdown: u32,
    /// The seed of the order of the runs.
    pub shuffle_seed: u64,
}

impl Experiment {
    /// The usual multiples of the baseline.
    const MULTIPLES: [f64; 5] = [1.5, 2.0, 3.0, 4.0, 6.0];
    /// The usual [`repeats`](Experiment::repeats).
    pub const REPEATS: u32 = 5;
    /// The usual [`time_limit`](Experiment::time_limit).
    pub const TIME_LIMIT: Duration = Duration::from_secs(60);
    /// The usual [`slowdown`](Experiment::slowdown).
    pub const SLOWDOWN: u32 = 10;

    /// An experiment with the usual settings, in a random order.
    pub fn new(targets: Vec<Target>, variants: Vec<Variant>) -> Experiment {
        Experiment {
            targets,
            variants,
            heaps: Self::MULTIPLES.map(HeapSize::Multiple).into(),
            baseline: Baseline::Smallest,
            repeats: Self::REPEATS,
            time_limit: Self::TIME_LIMIT,
            slowdown: Self::SLOWDOWN,
            // Small enough for any reader of JSON to hold exactly.
            shuffle_seed: fastrand::u32(..).into(),
        }
    }
}

/// A program to run: a workload or a file. What is `None` is left to `gclab run`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The workload's name, or the file's path.
    pub name: String,
    /// Its `--size`.
    pub size: Option<u32>,
    /// Its `--seed`.
    pub seed: Option<u64>,
    /// Its `--threads`.
    pub threads: Option<usize>,
    /// Its `--param`s.
    pub params: BTreeMap<String, String>,
    /// The defaults of its parameters, which the records give where none was set.
    pub default_params: BTreeMap<String, String>,
    /// The one of its `params` in which it differs from its neighbours, if it came from a sweep.
    pub swept: Option<String>,
    /// Where the search for its minimum heap starts. It should be ample.
    pub first_heap: ByteSize,
    /// Whether every run must get the same checksum. If not, checksums are left out.
    pub is_deterministic: bool,
}

impl Target {
    /// A program of which nothing is known but its name, and that is taken to be deterministic.
    pub fn new(name: &str) -> Target {
        Target {
            name: name.to_owned(),
            size: None,
            seed: None,
            threads: None,
            params: BTreeMap::new(),
            default_params: BTreeMap::new(),
            swept: None,
            first_heap: ByteSize::mib(64),
            is_deterministic: true,
        }
    }

    /// A copy for each of the `values` of the parameter `key`. If they stay together in an
    /// experiment, its tables and curves go across them.
    ///
    /// ```
    /// use gclab_compare::Target;
    ///
    /// let targets = Target::new("synthetic").sweep("live", &["1M".into(), "8M".into()]);
    /// assert_eq!(targets[1].to_string(), "synthetic (live=8M)");
    /// ```
    pub fn sweep(&self, key: &str, values: &[String]) -> Vec<Target> {
        let step = |value: &String| {
            let mut params = self.params.clone();
            params.insert(key.to_owned(), value.clone());
            Target { params, swept: Some(key.to_owned()), ..self.clone() }
        };
        values.iter().map(step).collect()
    }

    /// Its name, and its place in any sweep: `splay`, or `synthetic with live=8M`.
    pub fn short_name(&self) -> String {
        match self.swept_param() {
            Some((key, value)) => format!("{} with {key}={value}", self.name),
            None => self.name.clone(),
        }
    }

    /// The key and the value of the parameter that was swept.
    pub(crate) fn swept_param(&self) -> Option<(&str, &str)> {
        let key = self.swept.as_deref()?;
        Some((key, self.params.get(key)?))
    }

    /// The options of `gclab run` that it sets, by name.
    pub(crate) fn options(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let (size, threads) = (self.size.map(u64::from), self.threads.map(|count| count as u64));
        let all = [("size", size), ("seed", self.seed), ("threads", threads)];
        all.into_iter().filter_map(|(name, value)| Some((name, value?)))
    }
}

/// As in `splay (size 4000, seed 1)` or `synthetic (size 250, seed 1, live=8M)`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let options = self.options().map(|(name, value)| format!("{name} {value}"));
        let params = self.params.iter().map(|(key, value)| format!("{key}={value}"));
        let set: Vec<_> = options.chain(params).collect();
        f.write_str(&self.name)?;
        if set.is_empty() { Ok(()) } else { write!(f, " ({})", set.join(", ")) }
    }
}

/// The size of a heap, written like `1.5x` or `192M`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HeapSize {
    /// So many times the baseline.
    Multiple(f64),
    /// The same for every target.
    Fixed(ByteSize),
}

impl HeapSize {
    /// The size itself, unless it needs a baseline and there is none.
    pub(crate) fn resolve(self, baseline: Option<ByteSize>) -> Option<ByteSize> {
        match self {
            HeapSize::Multiple(times) => Some(ByteSize((baseline?.bytes() as f64 * times) as u64)),
            HeapSize::Fixed(size) => Some(size),
        }
    }
}

impl FromStr for HeapSize {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<HeapSize, &'static str> {
        let size = match text.trim().strip_suffix(['x', 'X', '×']) {
            Some(times) => {
                times.parse().ok().filter(|it| (0.1..=1000.0).contains(it)).map(HeapSize::Multiple)
            }
            None => text.trim().parse().ok().map(HeapSize::Fixed),
        };
        size.ok_or("it must be a multiple from 0.1x to 1000x, or a size like 192M")
    }
}

/// The one heap size for each target that the others are multiples of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// The smallest minimum of any variant that computes the right checksum.
    Smallest,
    /// The minimum of the variant with this label.
    Of(String),
    /// A size that is already known, so that no minimum is searched for.
    Given(ByteSize),
}
