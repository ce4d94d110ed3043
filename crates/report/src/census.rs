//! Live objects, counted by type.

use std::cmp::Reverse;

use gclab::{ByteSize, LiveGraph};
use rustc_hash::FxHashMap;

/// The live objects of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeCount {
    /// The type's name.
    pub name: &'static str,
    /// How many there are.
    pub objects: u64,
    /// Their own size, headers included.
    pub size: ByteSize,
}

/// The live objects at one moment, by type.
///
/// ```
/// use gclab::{ByteSize, Heap, Nil};
/// use gclab_report::{Census, TypeCount};
///
/// gclab::record! { struct Link { next: Option<Link> } }
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let last = Link::new(m, Nil)?.root();
/// let _first = Link::new(m, &last)?.root();
/// let census = m.inspect(Census::of);
/// assert_eq!(census.types, [TypeCount { name: "Link", objects: 2, size: ByteSize(16) }]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Each type that has a live object, those that take the most memory first.
    pub types: Vec<TypeCount>,
}

impl Census {
    /// Counts the objects of `graph`.
    pub fn of(graph: &LiveGraph) -> Census {
        let mut counts = FxHashMap::default();
        for (object, info) in graph.objects() {
            let none = TypeCount { name: info.name(), objects: 0, size: ByteSize::ZERO };
            let count = counts.entry(std::ptr::from_ref(info)).or_insert(none);
            count.objects += 1;
            count.size += object.size.size();
        }
        let mut types: Vec<_> = counts.into_values().collect();
        types.sort_by_key(|count| (Reverse(count.size), count.name));
        Census { types }
    }

    /// The number of live objects.
    pub fn objects(&self) -> u64 {
        self.types.iter().map(|count| count.objects).sum()
    }

    /// Their size.
    pub fn size(&self) -> ByteSize {
        self.types.iter().map(|count| count.size).sum()
    }
}
