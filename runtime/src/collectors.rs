//! The bundled collectors.
//!
//! ```
//! use gclab::{Heap, collectors};
//!
//! let heap = Heap::builder().collector(collectors::SEMISPACE).build()?;
//! assert_eq!(heap.collector().name, "semispace");
//! # Ok::<(), gclab::BuildError>(())
//! ```

pub use gclab_concurrent::CONCURRENT;
pub use gclab_immix::IMMIX;
pub use gclab_mark_sweep::MARK_SWEEP;
pub use gclab_parallel_young::PARALLEL_YOUNG;
pub use gclab_semispace::SEMISPACE;

use crate::CollectorSpec;

/// Every bundled collector.
pub const ALL: &[CollectorSpec] = &[MARK_SWEEP, SEMISPACE, PARALLEL_YOUNG, IMMIX, CONCURRENT];

/// The collector of a heap that names none: the fastest.
pub const DEFAULT: CollectorSpec = IMMIX;
