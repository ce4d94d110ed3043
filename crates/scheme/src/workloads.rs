//! The bundled Scheme programs, some of which are also workloads.
//!
//! Each is portable R7RS. It reads its size and a seed from standard input, and prints a few results.
//!
//! ```
//! use gclab::Heap;
//!
//! let m = &mut Heap::builder().build()?.attach()?;
//! let workload = &gclab_scheme::workloads::ALL[0];
//! assert_eq!(workload.run(m, 1, 7)?, workload.run(m, 1, 7)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io;

use gclab::{ByteSize, Mutator, OutOfMemory};
use gclab_workloads::{Checksum, Random, Workload};

use crate::{Digest, Error, Host, Program, Settings, Source};

/// One of the programs in the crate's `programs` directory.
#[derive(Clone, Copy, Debug)]
pub struct Bundled {
    /// The name of its file, less `.scm`.
    pub name: &'static str,
    /// Its source.
    pub text: &'static str,
    /// The number of rounds that it is benchmarked with.
    pub size: u32,
}

macro_rules! bundled {
    ($($constant:ident: $name:literal, $size:literal;)*) => {
        $(const $constant: Bundled = Bundled {
            name: $name,
            text: include_str!(concat!("../programs/", $name, ".scm")),
            size: $size,
        };)*

        /// Every bundled program.
        pub const PROGRAMS: &[Bundled] = &[$($constant),*];
    };
}

bundled! {
    REWRITE: "rewrite", 100;
    CHART: "chart", 50;
    ALGEBRA: "algebra", 40;
    CLOSURES: "closures", 100;
    SORTING: "sorting", 150;
    WORDS: "words", 200;
    ORBITS: "orbits", 200;
    TREES: "trees", 300;
    STREAMS: "streams", 200;
    INFER: "infer", 120;
}

macro_rules! workload {
    ($program:ident, $name:literal, $summary:literal) => {
        Workload {
            size_means: "rounds",
            small_size: 1,
            benchmark_heap: ByteSize::mib(100),
            ..Workload::new($name, $summary, $program.size, |m, size, random| {
                $program.run(m, size, random)
            })
        }
    };
}

/// The programs that are workloads. A checksum is that of the program's output.
pub const ALL: &[Workload] = &[
    workload!(REWRITE, "scheme-rewrite", "Scheme: term rewriting, with short-lived lists"),
    workload!(CHART, "scheme-chart", "Scheme: a chart parser that keeps its items"),
    workload!(TREES, "scheme-trees", "Scheme: versions of a persistent search tree"),
    workload!(ORBITS, "scheme-orbits", "Scheme: an n-body simulation on boxed floats"),
];

impl Bundled {
    fn run(self, m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
        let source = Source::new(format!("{}.scm", self.name), self.text);
        let (input, mut output) = (format!("{size} {}", random.draw()), Digest::new(io::sink()));
        let host = Host {
            input: &mut input.as_bytes(),
            output: &mut output,
            errors: &mut io::sink(),
            settings: Settings::default(),
        };
        match m.blocking(|| Program::compile(source)).and_then(|program| program.run(m, host)) {
            Ok(_) => Ok(output.checksum),
            Err(Error::OutOfMemory(_)) => Err(OutOfMemory),
            Err(error) => panic!("{error}"),
        }
    }
}
