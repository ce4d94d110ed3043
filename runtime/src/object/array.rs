//! Arrays of references, of bytes and of numbers.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use gclab_heap::{
    FieldKind, Header, Request, TypeInfo, Window, Words, copy_bytes, load_byte, prefetch,
    store_byte,
};

use super::Bits;
use super::array_kind::array_layout;
use super::filling::{self, fill_long, fill_short};
use crate::mutator::Fresh;
use crate::{
    Any, ArrayKind, Exchange, Field, Gc, Mutator, Object, OutOfMemory, Plain, Scope, Store, Traced,
};

/// An array of up to this size is filled as if it had this size, when the words after it are free.
/// A few stores too many cost less than a loop whose length the processor cannot predict.
const SHORT: Words = Words(14);
/// Those stores outrun the processor's own prefetching, so memory this far on is asked for.
const LOOK_AHEAD: Words = Words(256);

/// A [`Field`] type that arrays can hold: any but `bool`.
pub trait Element: Field {
    #[doc(hidden)]
    const BYTES: u32 = 4;

    #[doc(hidden)]
    fn array_info() -> &'static TypeInfo;
}

impl<T: Object> Element for T {
    #[inline(always)]
    fn array_info() -> &'static TypeInfo {
        T::info().array(false)
    }
}

impl<T: Object> Element for Option<T> {
    #[inline(always)]
    fn array_info() -> &'static TypeInfo {
        T::info().array(true)
    }
}

macro_rules! elements {
    ($($element:ty: $bytes:literal bytes;)*) => {$(
        impl Element for $element {
            const BYTES: u32 = $bytes;

            #[inline(always)]
            fn array_info() -> &'static TypeInfo {
                static INFO: TypeInfo =
                    TypeInfo::new(concat!("Array<", stringify!($element), ">"), array_layout::<$element>());
                &INFO
            }
        }
    )*};
}

elements! {
    Any: 4 bytes;
    u8: 1 bytes;
    i32: 4 bytes;
    u32: 4 bytes;
    f32: 4 bytes;
    i64: 8 bytes;
    u64: 8 bytes;
    f64: 8 bytes;
}

/// An object that holds a fixed number of elements, as many as the heap has room for. Its methods
/// are those of [`Gc<Array<E>>`](Gc#impl-Gc<'m,+Array<E,+K>>).
///
/// ```
/// use gclab::{Array, Heap, Nil};
///
/// let heap = Heap::builder().build()?;
/// let m = &mut heap.attach()?;
/// let rows = Array::<Option<Array<f64>>>::new(m, 3, Nil)?.root();
/// let row = Array::<f64>::new(m, 4, 0.5)?;
/// rows.get(row.mutator()).set(2, row);
/// assert_eq!(rows.get(m).get(2).map(|row| row.iter().sum()), Some(2.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Array<E, K = Plain>(PhantomData<(E, K)>);

/// An array of bytes.
pub type Bytes = Array<u8>;

impl<E: Element, K: ArrayKind<E>> Object for Array<E, K> {
    #[inline(always)]
    fn info() -> &'static TypeInfo {
        K::info()
    }
}

impl<E: Element, K: ArrayKind<E>> Array<E, K> {
    /// Allocates an array with `fill` in every element, which may collect. A root is read
    /// afterwards. Other threads' collections need not wait while a large array is filled.
    #[inline(always)]
    pub fn new<'m>(
        m: &'m mut Mutator,
        len: usize,
        fill: impl Store<E>,
    ) -> Result<Gc<'m, Self>, OutOfMemory> {
        let size = Self::size(len);
        if let Some(fresh) = Self::bump_short(m, size) {
            return Ok(Self::short(m, m.fresh_words(fresh), len, fill));
        }
        if size > filling::STEP {
            return Self::new_in_steps(m, len, size, fill);
        }
        let (m, words) = m.allocate(K::info(), size)?;
        Ok(Self::long(m, words, len, fill))
    }

    /// The same in a scope, so with no collection.
    #[inline(always)]
    pub fn new_in(s: &Scope, len: usize, fill: impl Store<E>) -> Result<Gc<'_, Self>, OutOfMemory> {
        let size = Self::size(len);
        match Self::bump_short(s, size) {
            Some(fresh) => Ok(Self::short(s, s.fresh_words(fresh), len, fill)),
            None => Ok(Self::long(s, s.allocate(K::info(), size)?, len, fill)),
        }
    }

    #[inline(always)]
    fn size(len: usize) -> Words {
        // Saturating, so that an absurd length is merely more than any heap holds.
        let bytes = (len as u64).saturating_mul(E::BYTES.into());
        let size = bytes.div_ceil(4) + u64::from(Header::ARRAY_PREFIX.0);
        Words(u32::try_from(size).unwrap_or(u32::MAX))
    }

    #[inline(always)]
    fn bump_short(m: &Mutator, size: Words) -> Option<Fresh> {
        if size <= SHORT { m.bump(K::info(), size, SHORT) } else { None }
    }

    /// Fills a new array whose first `SHORT` words may all be written.
    #[inline(always)]
    fn short<'m>(
        m: &'m Mutator,
        words: &'m Window,
        len: usize,
        fill: impl Store<E>,
    ) -> Gc<'m, Self> {
        prefetch(words.as_ptr().wrapping_add(LOOK_AHEAD.count()));
        words[1].store(len as u32, Relaxed);
        let elements = &words[Header::ARRAY_PREFIX.count()..SHORT.count()];
        fill_short(elements, pattern::<E>(fill.encode(m)));
        Gc::new(m, words)
    }

    /// Fills any other new array.
    #[inline(always)]
    fn long<'m>(
        m: &'m Mutator,
        words: &'m Window,
        len: usize,
        fill: impl Store<E>,
    ) -> Gc<'m, Self> {
        words[1].store(len as u32, Relaxed);
        let array = Gc::<Self>::new(m, words);
        array.fill_new(Self::size(len), fill.encode(m));
        array
    }

    #[inline(never)]
    fn new_in_steps(
        m: &mut Mutator,
        len: usize,
        size: Words,
        fill: impl Store<E>,
    ) -> Result<Gc<'_, Self>, OutOfMemory> {
        let (reader, words) = m.allocate(K::info(), size)?;
        words[1].store(len as u32, Relaxed);
        let pattern = pattern::<E>(fill.encode(reader));
        let array = Gc::<Self>::new(reader, words).as_value().root();
        filling::fill_in_steps(m, &array, pattern, E::KIND == FieldKind::Slot);
        let address = filling::address_of(m, &array);
        Ok(Gc::new(m, m.memory().window(address)))
    }

    /// Allocates an array of `element(0)`, `element(1)` and so on, if that takes only the fast path.
    /// It never collects, so the caller keeps its references; on `None`, use [`new`](Array::new).
    #[inline(always)]
    pub fn try_from_fn<S: Store<E>>(
        m: &Mutator,
        len: usize,
        mut element: impl FnMut(usize) -> S,
    ) -> Option<Gc<'_, Self>>
    where
        E: Traced,
    {
        if len > (Request::MAX_NEED - Header::ARRAY_PREFIX).count() {
            return None;
        }
        let size = Header::ARRAY_PREFIX + Words(len as u32);
        let words = m.fresh_words(m.bump(K::info(), size, size)?);
        words[1].store(len as u32, Relaxed);
        let array = Gc::<Self>::new(m, words);
        for index in 0..len {
            array.element(index)[0].store(element(index).encode(m).slot().0, Relaxed);
        }
        Some(array)
    }

    /// Allocates an array of bytes or numbers that is a copy of `elements`, which may collect.
    pub fn from_slice<'m>(m: &'m mut Mutator, elements: &[E]) -> Result<Gc<'m, Self>, OutOfMemory>
    where
        E: Store<E> + Copy + Default,
    {
        let copy = |array: Gc<Self>, start: usize, part: &[E]| {
            part.iter().zip(start..).for_each(|(&element, index)| array.set(index, element));
        };
        let step = filling::STEP.count();
        if elements.len() <= step {
            return Self::new(m, elements.len(), E::default()).inspect(|&it| copy(it, 0, elements));
        }
        let array = Self::new(m, elements.len(), E::default())?.root();
        for (part, start) in elements.chunks(step).zip((0..).step_by(step)) {
            m.safepoint();
            copy(array.get(m), start, part);
        }
        Ok(array.get(m))
    }

    /// The same in a scope, so with no collection.
    pub fn from_slice_in<'s>(s: &'s Scope, elements: &[E]) -> Result<Gc<'s, Self>, OutOfMemory>
    where
        E: Store<E> + Copy + Default,
    {
        let array = Self::new_in(s, elements.len(), E::default())?;
        elements.iter().enumerate().for_each(|(index, &element)| array.set(index, element));
        Ok(array)
    }
}

/// What two neighbouring words hold when every element is `fill`: the first in the low half.
#[inline(always)]
fn pattern<E: Element>(fill: Bits) -> u64 {
    match E::BYTES {
        1 => fill.0 * 0x0101_0101_0101_0101,
        4 => fill.0 << 32 | fill.0,
        _ => fill.0,
    }
}

impl<'m, E: Element, K: ArrayKind<E>> Gc<'m, Array<E, K>> {
    #[inline(always)]
    fn fill_new(self, size: Words, fill: Bits) {
        let start = self.address() + Header::ARRAY_PREFIX;
        let elements = self.m.get().memory().words(start, size - Header::ARRAY_PREFIX);
        // A large array may be born old, and then its references must go through the barrier.
        if E::KIND == FieldKind::Slot
            && self.header().is_watched()
            && fill.slot().reference().is_some()
        {
            fill_long(elements, 0);
            (0..elements.len()).for_each(|index| self.set_bits(index, fill));
        } else {
            fill_long(elements, pattern::<E>(fill));
        }
    }

    /// How many elements there are.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.words[1].load(Relaxed) as usize
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at `index`.
    ///
    /// # Panics
    /// If `index` is not below the length.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, index: usize) -> E::Get<'m> {
        let Some(element) = self.try_get(index) else { out_of_bounds(index, self.len()) };
        element
    }

    /// The element at `index`, if that is below the length.
    #[inline(always)]
    pub fn try_get(self, index: usize) -> Option<E::Get<'m>> {
        (index < self.len()).then(|| E::decode(self.m.get(), self.bits(index)))
    }

    #[inline(always)]
    pub(crate) fn bits(self, index: usize) -> Bits {
        if E::BYTES == 1 {
            return Bits(load_byte(&self.element(index)[0], index).into());
        }
        super::gc::load::<E>(self.element(index))
    }

    /// Replaces the element at `index`.
    ///
    /// # Panics
    /// If `index` is not below the length.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, index: usize, value: impl Store<E>) {
        self.set_bits(index, value.encode(self.m.get()));
    }

    /// Replaces the element at `index`, if that is below the length.
    #[inline(always)]
    pub fn try_set(self, index: usize, value: impl Store<E>) -> Option<()> {
        let value = value.encode(self.m.get());
        (index < self.len()).then(|| self.write_element(index, value))
    }

    #[inline(always)]
    #[track_caller]
    fn set_bits(self, index: usize, value: Bits) {
        if index >= self.len() {
            out_of_bounds(index, self.len());
        }
        self.write_element(index, value);
    }

    #[inline(always)]
    fn write_element(self, index: usize, value: Bits) {
        if E::BYTES == 1 {
            return store_byte(&self.element(index)[0], index, value.0 as u8);
        }
        self.write::<E>(Header::ARRAY_PREFIX + Words(index as u32), self.element(index), value);
    }

    /// Atomically replaces the element at `index` with `new` if it is `current`. If not, gives it.
    ///
    /// # Panics
    /// If `index` is not below the length.
    #[inline]
    #[track_caller]
    pub fn compare_exchange(
        self,
        index: usize,
        current: impl Exchange<E>,
        new: impl Exchange<E>,
    ) -> Result<(), E::Get<'m>> {
        if index >= self.len() {
            out_of_bounds(index, self.len());
        }
        let offset = Header::ARRAY_PREFIX + Words(index as u32);
        self.exchange::<E>(
            offset,
            &self.element(index)[0],
            current.encode(self.m.get()),
            new.encode(self.m.get()),
        )
    }

    /// Copies the elements of `source` in `range` to this array, from index `at`. The two may be
    /// one array, and overlap.
    ///
    /// # Panics
    /// If either range reaches past the end of its array.
    #[track_caller]
    pub fn copy_from<L: ArrayKind<E>>(
        self,
        at: usize,
        source: Gc<Array<E, L>>,
        range: Range<usize>,
    ) {
        let (from, len) = (range.start, range.len());
        assert!(
            range.end <= source.len() && at <= self.len() && len <= self.len() - at,
            "the copy is out of bounds"
        );
        let copy = |index| self.set_bits(at + index, source.bits(from + index));
        if std::ptr::eq(self.words, source.words) && (from..range.end).contains(&at) {
            (0..len).rev().for_each(copy);
        } else if E::KIND == FieldKind::Slot {
            super::field::assert_same_heap(source.m.get(), self.m.get());
            (0..len).for_each(copy);
        } else {
            let bytes = E::BYTES as usize;
            copy_bytes(source.elements(), from * bytes, self.elements(), at * bytes, len * bytes);
        }
    }

    /// The words of all the elements.
    pub(crate) fn elements(self) -> &'m [AtomicU32] {
        let len = Words((self.len() * E::BYTES as usize).div_ceil(4) as u32);
        self.m.get().memory().words(self.address() + Header::ARRAY_PREFIX, len)
    }

    /// The elements in order.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = E::Get<'m>> + ExactSizeIterator {
        (0..self.len()).map(move |index| self.get(index))
    }

    /// A copy of the elements.
    pub fn to_vec(self) -> Vec<E::Get<'m>> {
        self.iter().collect()
    }

    /// The words from the one that holds the element at `index`, which is below the length.
    #[inline(always)]
    #[expect(unsafe_code, reason = "halves the checks of an access")]
    pub(crate) fn element(self, index: usize) -> &'m [AtomicU32] {
        let offset = Words((index * E::BYTES as usize / 4) as u32);
        // SAFETY: a reference's words are a window of its mutator's memory.
        let words = unsafe { self.m.get().memory().window_after(self.words, offset) };
        &words[Header::ARRAY_PREFIX.count()..]
    }
}

#[cold]
#[track_caller]
fn out_of_bounds(index: usize, len: usize) -> ! {
    panic!("index {index} is out of bounds for an array of length {len}")
}
