//! Strings, growable arrays and hash maps on the collected heap.
//!
//! None of them takes a lock. Threads that race on one may lose or repeat each other's changes, but
//! every operation ends, and never gives an object of the wrong type.

mod buckets;
mod growable;
mod hash_table;
mod identity_map;
mod key;
mod map;
mod table;
mod text;
mod vector;
mod weak_map;

pub use self::hash_table::HashTable;
pub use self::identity_map::IdentityMap;
pub use self::key::{Key, Lookup};
pub use self::map::Map;
pub use self::text::Text;
pub use self::vector::Vector;
pub use self::weak_map::WeakMap;
