//! The heap types of the instances of generic Rust types.
//!
//! Rust has no generic statics, so an instance is found by its `TypeId`. Every allocation and cast
//! does that, so the table takes no lock to read: each bucket is a list that only grows.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use gclab_heap::{Layout, TypeInfo};

const BUCKETS: usize = 256;

static INSTANCES: [OnceLock<&Instance>; BUCKETS] = [const { OnceLock::new() }; BUCKETS];

struct Instance {
    id: TypeId,
    info: TypeInfo,
    /// The next instance in the same bucket.
    next: OnceLock<&'static Instance>,
}

/// The heap type that the Rust type `T` stands for.
#[inline(always)]
pub(crate) fn info<T: 'static>(name: fn() -> String, layout: &Layout) -> &'static TypeInfo {
    let id = TypeId::of::<T>();
    match bucket(id).get() {
        Some(first) if first.id == id => &first.info,
        _ => find_or_add::<T>(name, layout),
    }
}

#[inline(always)]
fn bucket(id: TypeId) -> &'static OnceLock<&'static Instance> {
    let mut hasher = Sum(0);
    id.hash(&mut hasher);
    &INSTANCES[hasher.finish() as usize % BUCKETS]
}

#[cold]
#[inline(never)]
fn find_or_add<T: 'static>(name: fn() -> String, layout: &Layout) -> &'static TypeInfo {
    let id = TypeId::of::<T>();
    let mut link = bucket(id);
    loop {
        let instance = link.get().unwrap_or_else(|| {
            // A name is made of other types' names, so making it may add to this very bucket.
            let name = name();
            link.get_or_init(|| {
                let info = TypeInfo::new(name.leak(), *layout);
                Box::leak(Box::new(Instance { id, info, next: OnceLock::new() }))
            })
        });
        if instance.id == id {
            return &instance.info;
        }
        link = &instance.next;
    }
}

/// A `TypeId` is a hash already, so this only has to be simple enough to fold into a constant.
struct Sum(u64);

impl Hasher for Sum {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |sum, &byte| sum.wrapping_add(byte.into()));
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}
