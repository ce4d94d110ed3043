//! What refers to an object without keeping it alive, or outlives it.

mod finalization;
mod owned;
mod reference;

use gclab_heap::{Feature, WeakTables};

pub use self::finalization::FinalizationQueue;
pub(crate) use self::finalization::enqueue_some;
pub use self::owned::Owned;
pub use self::reference::{Ephemeron, Weak};
use crate::{Gc, Mutator, Object, Unsupported, Value};

impl Mutator {
    #[track_caller]
    fn weak_tables(&self) -> &WeakTables {
        if let Err(unsupported) =
            Unsupported::check(&self.heap().shared.spec, Feature::WeakReferences)
        {
            panic!("{unsupported}");
        }
        &self.heap().shared.weak
    }
}

impl<T: Object> Gc<'_, T> {
    /// A well-mixed number that stays the same when the object moves, and that no other object of
    /// the heap ever has. It is kept in a side table from the first time that it is asked for.
    ///
    /// ```
    /// # use gclab::{Bytes, Heap};
    /// let m = &mut Heap::builder().build()?.attach()?;
    /// let bytes = Bytes::new(m, 8, 0)?.root();
    /// let hash = bytes.get(m).identity_hash();
    /// m.collect();
    /// assert_eq!(bytes.get(m).identity_hash(), hash);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// If the collector does not support [weak references](Feature::WeakReferences).
    pub fn identity_hash(self) -> u64 {
        self.as_value().identity_hash()
    }
}

impl Value<'_> {
    /// An object's [identity hash](Gc::identity_hash), or a hash of any other value. Equal values
    /// have equal hashes.
    pub fn identity_hash(self) -> u64 {
        match self.slot().reference() {
            Some(object) => self.mutator().weak_tables().identity_hash(object),
            None => u64::from(self.slot().0).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32),
        }
    }
}
