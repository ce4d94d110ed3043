//! The heap of a HotSpot collector that is sized by its own live data.

use gclab::ByteSize;

use crate::job::mib;

/// The heap over the peak live data, at a heap factor of 1.
pub const MULTIPLE: f64 = 3.0;
/// A heap that is larger than the common one by no more than this fraction is not worth a run.
pub const TOLERANCE: f64 = 0.05;

/// The heap in MiB for `live` data, or `None` if the common heap is about as large, or larger.
pub fn size_mib(live: ByteSize, heap_factor: f64, common_mib: u64) -> Option<u64> {
    let own_mib = mib(live) * MULTIPLE * heap_factor;
    (own_mib > common_mib as f64 * (1.0 + TOLERANCE)).then(|| own_mib.ceil() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_live_data_gets_a_larger_heap() {
        assert_eq!(size_mib(ByteSize::mib(96), 1.0, 192), Some(288));
        assert_eq!(size_mib(ByteSize::mib(96), 2.0, 384), Some(576));
        assert_eq!(size_mib(ByteSize::mib(68), 1.0, 192), Some(204));
    }

    #[test]
    fn a_like_or_a_smaller_heap_is_not_run() {
        assert_eq!([67, 64, 10].map(|live| size_mib(ByteSize::mib(live), 1.0, 192)), [None; 3]);
    }
}
