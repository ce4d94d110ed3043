//! Type descriptions: the names and layouts behind headers.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{fmt, slice};

use parking_lot::Mutex;

use crate::{Header, Words};

/// Every type that has been used, by number. Shared by all heaps of the process.
static REGISTRY: [OnceLock<&'static TypeInfo>; Header::MAX_TYPES] =
    [const { OnceLock::new() }; Header::MAX_TYPES];
/// How many there are. Held while one is added.
static REGISTERED: Mutex<usize> = Mutex::new(0);

/// How a record's field is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    /// One [`Slot`](crate::Slot), which collectors trace.
    Slot,
    /// Words that collectors never look at.
    Raw(Words),
}

/// One field of a record.
#[derive(Clone, Copy, Debug)]
pub struct FieldInfo {
    /// Its declared name.
    pub name: &'static str,
    /// How it is stored.
    pub kind: FieldKind,
}

impl FieldInfo {
    /// The offset from the header of the `index`th declared field: slots come first, then raw
    /// fields. An index past the last field gives the record's size.
    pub const fn offset(fields: &[FieldInfo], index: usize) -> Words {
        let is_slot = index < fields.len() && matches!(fields[index].kind, FieldKind::Slot);
        let (mut offset, mut other) = (1, 0);
        while other < fields.len() {
            offset += match fields[other].kind {
                FieldKind::Slot if other < index || !is_slot => 1,
                FieldKind::Raw(size) if other < index && !is_slot => size.0,
                _ => 0,
            };
            other += 1;
        }
        Words(offset)
    }

    /// The size of a record with these fields, header included.
    pub const fn record_size(fields: &[FieldInfo]) -> Words {
        FieldInfo::offset(fields, fields.len())
    }
}

/// The shape of a type's objects.
#[derive(Clone, Copy, Debug)]
pub enum Layout {
    /// A header and these fields, in the order of their declaration.
    Record(&'static [FieldInfo]),
    /// A header, a length and slots.
    SlotArray,
    /// A header, a length and numbers.
    RawArray {
        /// The size of each: 1, 4 or 8.
        element_bytes: u8,
    },
    /// A header and a target that collectors do not trace: see [`WeakTables`](crate::WeakTables).
    Weak,
    /// The same with a key, and then a value that lives as long as the key.
    Ephemeron,
}

/// A type of object. It gets its number, and so its [`Header`], when it is first used.
///
/// ```
/// use gclab_heap::{FieldInfo, FieldKind, Layout, TypeInfo};
///
/// static BOX: TypeInfo =
///     TypeInfo::new("Box", Layout::Record(&[FieldInfo { name: "item", kind: FieldKind::Slot }]));
/// assert_eq!(TypeInfo::of(BOX.header()).map(TypeInfo::name), Some("Box"));
/// ```
#[derive(Debug)]
pub struct TypeInfo {
    name: &'static str,
    layout: Layout,
    /// Zero until the type is registered.
    header: AtomicU32,
    /// The types of arrays of this type: without nulls, and with.
    arrays: [OnceLock<&'static TypeInfo>; 2],
    /// All the variants of the enum, if this is one of them.
    variants: Variants,
}

struct Variants(&'static [TypeInfo]);

/// Only the names are shown, since each variant refers to them all.
impl fmt::Debug for Variants {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(TypeInfo::name)).finish()
    }
}

impl TypeInfo {
    /// Describes a type.
    ///
    /// # Panics
    /// If a record is larger than [`Header::MAX_RECORD`]; in a `static` that is a compile error.
    pub const fn new(name: &'static str, layout: Layout) -> TypeInfo {
        if let Layout::Record(fields) = layout {
            let fits = FieldInfo::record_size(fields).0 <= Header::MAX_RECORD.0;
            assert!(fits, "a record's fields take at most 62 words; use an array for more");
        }
        let arrays = [const { OnceLock::new() }; 2];
        TypeInfo { name, layout, header: AtomicU32::new(0), arrays, variants: Variants(&[]) }
    }

    /// Describes one of an enum's `variants`. When any is first used they get consecutive numbers,
    /// from a multiple of a power of two, so that the low bits tell them apart.
    pub const fn variant(
        name: &'static str,
        fields: &'static [FieldInfo],
        variants: &'static [TypeInfo],
    ) -> TypeInfo {
        let mut info = TypeInfo::new(name, Layout::Record(fields));
        info.variants = Variants(variants);
        info
    }

    /// Which of an enum's `count` variants has `header`. If none has, the result may be `count` or more.
    #[inline(always)]
    pub const fn variant_index(header: Header, count: usize) -> usize {
        header.type_number() % count.next_power_of_two()
    }

    /// The type that a header names, if it is the header of any type.
    pub fn of(header: Header) -> Option<&'static TypeInfo> {
        let entry = &REGISTRY[header.type_number()];
        // A header can be seen before its entry, but not before the lock that added both was taken.
        let info = *entry.get().or_else(|| {
            drop(REGISTERED.lock());
            entry.get()
        })?;
        info.describes(header).then_some(info)
    }

    /// The type's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The shape of its objects.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Whether an object with this header has this type.
    #[inline]
    pub fn describes(&self, header: Header) -> bool {
        header.pristine().0 == self.header.load(Relaxed)
    }

    /// The header of a new object of this type.
    ///
    /// # Panics
    /// If the process already uses 4096 other types.
    #[inline]
    pub fn header(&'static self) -> Header {
        self.registered_header().unwrap_or_else(|| self.register())
    }

    /// The same, but only if [`header`](TypeInfo::header) has been called before.
    #[inline]
    pub fn registered_header(&self) -> Option<Header> {
        let header = self.header.load(Relaxed);
        (header != 0).then_some(Header(header))
    }

    #[cold]
    fn register(&'static self) -> Header {
        let mut registered = REGISTERED.lock();
        if let Some(header) = self.registered_header() {
            return header;
        }
        let types =
            if self.variants.0.is_empty() { slice::from_ref(self) } else { self.variants.0 };
        let first = registered.next_multiple_of(types.len().next_power_of_two());
        assert!(
            first + types.len() <= Header::MAX_TYPES,
            "cannot use the type {}: a process has at most {} record and array types",
            self.name,
            Header::MAX_TYPES
        );
        types.iter().zip(first as u32..).for_each(|(info, number)| info.register_as(number));
        *registered = first + types.len();
        self.registered_header().expect("a variant is one of its enum's variants")
    }

    fn register_as(&'static self, number: u32) {
        let header = match self.layout {
            Layout::Record(fields) => {
                let slots = fields.iter().filter(|field| field.kind == FieldKind::Slot).count();
                Header::record(number, FieldInfo::record_size(fields), Words(slots as u32))
            }
            Layout::Weak => Header::record(number, Words(2), Words::ZERO),
            Layout::Ephemeron => Header::record(number, Words(3), Words::ZERO),
            Layout::SlotArray => Header::array(number, 4, true),
            Layout::RawArray { element_bytes } => {
                Header::array(number, element_bytes.into(), false)
            }
        };
        REGISTRY[number as usize].get_or_init(|| self);
        self.header.store(header.0, Relaxed);
    }

    /// The type of arrays of references to this type, which may hold nulls if `nullable`.
    #[inline]
    pub fn array(&self, nullable: bool) -> &'static TypeInfo {
        self.arrays[usize::from(nullable)].get_or_init(|| {
            let element =
                if nullable { format!("Option<{}>", self.name) } else { self.name.into() };
            let name = format!("Array<{element}>").leak();
            Box::leak(Box::new(TypeInfo::new(name, Layout::SlotArray)))
        })
    }

    /// How a program would name the word at `offset` from the header: `.left` or `[3]`.
    pub fn word_name(&self, offset: Words) -> String {
        let index = offset.saturating_sub(Header::ARRAY_PREFIX).0;
        match self.layout {
            Layout::Record(fields) => (0..fields.len())
                .filter(|&field| FieldInfo::offset(fields, field) <= offset)
                .max_by_key(|&field| FieldInfo::offset(fields, field))
                .map_or_else(|| "header".into(), |field| format!(".{}", fields[field].name)),
            Layout::Weak => ".target".into(),
            Layout::Ephemeron => if offset == Words(1) { ".key" } else { ".value" }.into(),
            _ if offset < Header::ARRAY_PREFIX => "length".into(),
            Layout::SlotArray => format!("[{index}]"),
            Layout::RawArray { .. } => format!("bytes {}..{}", index * 4, index * 4 + 4),
        }
    }
}
