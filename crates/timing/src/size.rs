//! Sizes in bytes, and the two ways that they print.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use serde::Serialize;

/// A number of bytes. It displays for people and serialises as a plain number.
///
/// ```
/// use gclab_timing::ByteSize;
///
/// let size = ByteSize::mib(41) + ByteSize::kib(300);
/// assert_eq!(size.to_string(), "41.3 MiB");
/// assert_eq!(size.compact(), "41M");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct ByteSize(pub u64);

impl ByteSize {
    /// No bytes.
    pub const ZERO: ByteSize = ByteSize(0);

    /// `count` times 2<sup>10</sup> bytes.
    pub const fn kib(count: u64) -> ByteSize {
        ByteSize(count * (1 << 10))
    }

    /// `count` times 2<sup>20</sup> bytes.
    pub const fn mib(count: u64) -> ByteSize {
        ByteSize(count * (1 << 20))
    }

    /// `count` times 2<sup>30</sup> bytes.
    pub const fn gib(count: u64) -> ByteSize {
        ByteSize(count * (1 << 30))
    }

    /// The memory that `items` has allocated, whether it is in use or not.
    pub fn of_vec<T>(items: &Vec<T>) -> ByteSize {
        ByteSize((items.capacity() * size_of::<T>()) as u64)
    }

    /// The number itself.
    pub const fn bytes(self) -> u64 {
        self.0
    }

    /// The difference, or zero if `other` is the larger.
    pub const fn saturating_sub(self, other: ByteSize) -> ByteSize {
        ByteSize(self.0.saturating_sub(other.0))
    }

    /// HotSpot's form, rounded down: `96B`, `412K`, `41M`. As there, `M` is the largest unit.
    pub fn compact(self) -> String {
        match self.0 {
            bytes if bytes < 1 << 10 => format!("{bytes}B"),
            bytes if bytes < 1 << 20 => format!("{}K", bytes >> 10),
            bytes => format!("{}M", bytes >> 20),
        }
    }
}

impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut amount = self.0 as f64;
        let mut unit = "B";
        for larger in ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"] {
            // Anything from here up would round to 1024.0.
            if amount < 1023.95 {
                break;
            }
            (amount, unit) = (amount / 1024.0, larger);
        }
        let digits = format!("{amount:.1}");
        // Pads like a number: to the right unless told otherwise, and never truncated.
        f.pad_integral(true, "", &format!("{} {unit}", digits.trim_end_matches(".0")))
    }
}

/// Reads `192M`, `192m`, `192MiB` or `1.5G`. K, M and G are powers of 1024.
impl std::str::FromStr for ByteSize {
    type Err = parse_size::Error;

    fn from_str(text: &str) -> Result<ByteSize, parse_size::Error> {
        parse_size::Config::new().with_binary().parse_size(text).map(ByteSize)
    }
}

impl Add for ByteSize {
    type Output = ByteSize;

    fn add(self, other: ByteSize) -> ByteSize {
        ByteSize(self.0 + other.0)
    }
}

impl AddAssign for ByteSize {
    fn add_assign(&mut self, other: ByteSize) {
        self.0 += other.0;
    }
}

impl Sub for ByteSize {
    type Output = ByteSize;

    fn sub(self, other: ByteSize) -> ByteSize {
        ByteSize(self.0 - other.0)
    }
}

impl Sum for ByteSize {
    fn sum<I: Iterator<Item = ByteSize>>(sizes: I) -> ByteSize {
        sizes.fold(ByteSize::ZERO, Add::add)
    }
}
