//! Scheme's values on the collected heap.
//!
//! Integers of up to 31 bits, characters, booleans and the empty list are held in the reference
//! itself. Everything else is an object of one of the types here.

mod equal;
mod load;
mod numbers;
mod print;
mod symbols;
mod text;

use gclab::{Any, Constant, Int, Mutator, OutOfMemory, Root, Store, Value};

pub(crate) use self::equal::{equal, eqv};
pub(crate) use self::load::Loader;
pub(crate) use self::numbers::{is_number, new_number, number_of, small_of};
pub(crate) use self::print::{Printer, Style};
pub(crate) use self::symbols::Symbols;
pub(crate) use self::text::{Text, new_chars, new_string, wrap_chars};

gclab::record! {
    pub(crate) struct Pair { car: Any, cdr: Any }
    pub(crate) struct Flonum { value: f64 }
    /// An integer of more than 31 bits that fits in 64.
    pub(crate) struct Long { value: i64 }
    pub(crate) struct Ratio { numerator: Any, denominator: Any }
    /// Its characters are apart from it, so that they can be widened.
    pub(crate) struct Str { chars: Any }
    pub(crate) struct Symbol { chars: Any }
    /// A variable that is assigned, and that more than one frame or closure may share.
    pub(crate) struct Cell { content: Any }
    pub(crate) struct RecordType { number: u32 }
    /// An error object. `address` is the instruction of the program that it is blamed on.
    pub(crate) struct Condition { message: Any, irritants: Any, kind: u8, address: u32 }
    /// A port in memory has a buffer, of which it has read or written `position` bytes. Any other
    /// has the number of a stream.
    pub(crate) struct Port {
        buffer: Option<Bytevector>,
        position: u32,
        stream: u32,
        is_input: bool,
        is_binary: bool,
        is_open: bool,
        folds_case: bool,
    }
    pub(crate) struct WeakBox { weak: gclab::Weak<Any> }
    pub(crate) struct Ephemeron { entry: gclab::Ephemeron<Any, Any> }
}

gclab::array! {
    pub(crate) type Vector = [Any];
    pub(crate) type Bytevector = [u8];
    /// The address of its code, and then its free variables.
    pub(crate) type Closure = [Any];
    /// Its type's tag, and then its fields.
    pub(crate) type Record = [Any];
    /// Any number of values but one.
    pub(crate) type Values = [Any];
    /// A frame of a continuation: its caller's, its registers from 1, and the address of its call.
    pub(crate) type SavedFrame = [Any];
    /// One if it is negative, and then its digits from the lowest.
    pub(crate) type Bignum = [u64];
    pub(crate) type Latin1 = [u8];
    pub(crate) type Utf32 = [u32];
}

/// A value that stays valid across allocations.
pub(crate) type Kept = Root<Any>;

/// A character, a boolean, or one of the other values that are a [`Constant`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Immediate(u32);

impl Immediate {
    pub(crate) const FALSE: Immediate = Immediate(0);
    pub(crate) const TRUE: Immediate = Immediate(1);
    pub(crate) const NULL: Immediate = Immediate(2);
    pub(crate) const UNSPECIFIED: Immediate = Immediate(3);
    pub(crate) const EOF: Immediate = Immediate(4);
    const FIRST_CHAR: u32 = 8;

    pub(crate) fn number(self) -> u32 {
        self.0
    }

    /// Its code, if it is a character.
    #[inline(always)]
    pub(crate) fn code(self) -> Option<u32> {
        self.0.checked_sub(Immediate::FIRST_CHAR)
    }

    /// The value with this number, which is that of a character or less.
    #[inline(always)]
    pub(crate) const fn numbered(number: u32) -> Constant {
        Constant::new(number & 0x1fff_ffff).expect("it has been masked")
    }
}

impl From<bool> for Immediate {
    fn from(truth: bool) -> Immediate {
        Immediate(truth.into())
    }
}

impl From<char> for Immediate {
    fn from(c: char) -> Immediate {
        Immediate(Immediate::FIRST_CHAR + u32::from(c))
    }
}

pub(crate) const FALSE: Constant = Immediate::numbered(Immediate::FALSE.0);
pub(crate) const TRUE: Constant = Immediate::numbered(Immediate::TRUE.0);
pub(crate) const NULL: Constant = Immediate::numbered(Immediate::NULL.0);
pub(crate) const UNSPECIFIED: Constant = Immediate::numbered(Immediate::UNSPECIFIED.0);
pub(crate) const EOF: Constant = Immediate::numbered(Immediate::EOF.0);

#[inline(always)]
pub(crate) fn boolean(truth: bool) -> Constant {
    Immediate::numbered(truth.into())
}

/// The character with this code, which is a Unicode scalar value.
#[inline(always)]
pub(crate) fn character(code: impl Into<u32>) -> Constant {
    Immediate::numbered(Immediate::FIRST_CHAR + code.into())
}

#[inline(always)]
pub(crate) fn code_of(value: Value) -> Option<u32> {
    Immediate(value.as_constant()?).code()
}

pub(crate) fn char_of(value: Value) -> Option<char> {
    char::from_u32(code_of(value)?)
}

#[inline(always)]
pub(crate) fn fixnum(integer: impl TryInto<i32>) -> Option<Int> {
    Int::new(integer.try_into().ok()?)
}

/// A length, an index or an address, all of which are below 2^30.
#[inline(always)]
pub(crate) fn count(count: usize) -> Int {
    Int::new((count & MAX_LENGTH) as i32).expect("it has been masked")
}

/// The most elements in a vector, a string or a bytevector.
pub(crate) const MAX_LENGTH: usize = (1 << 30) - 1;

#[inline]
pub(crate) fn cons(
    m: &mut Mutator,
    car: impl Store<Any>,
    cdr: impl Store<Any>,
) -> Result<Kept, OutOfMemory> {
    Ok(Pair::new(m, car, cdr)?.as_value().root())
}

/// Builds a list from its last item back to its first.
pub(crate) struct ListBuilder(pub(crate) Kept);

impl ListBuilder {
    pub(crate) fn new(m: &Mutator) -> ListBuilder {
        ListBuilder(m.root(NULL))
    }

    #[inline]
    pub(crate) fn push_front(
        &self,
        m: &mut Mutator,
        item: impl Store<Any>,
    ) -> Result<(), OutOfMemory> {
        let pair = Pair::new(m, item, &self.0)?;
        self.0.set(pair.mutator(), pair);
        Ok(())
    }
}

/// The items of a list, up to whatever it ends in.
#[inline]
pub(crate) fn items(list: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(list.cast::<Pair>(), |pair| pair.cdr().cast()).map(PairFields::car)
}

/// How many pairs a list has and what it ends in, unless it is circular.
#[inline]
pub(crate) fn measure(mut list: Value) -> Option<(usize, Value)> {
    // Brent's method: the mark moves up to the walker at each power of two.
    let (mut length, mut mark) = (0usize, list);
    while let Some(pair) = list.cast::<Pair>() {
        (list, length) = (pair.cdr(), length + 1);
        if list == mark {
            return None;
        }
        if length & 1023 == 0 && length.is_power_of_two() {
            mark = list;
        }
    }
    Some((length, list))
}

/// The steps of `cadr` and its like, from the lowest bit: 0 for `car`, 1 for `cdr`, and a last 1.
pub(crate) const fn cxr_path(name: &str) -> Option<u32> {
    let [b'c', steps @ .., b'r'] = name.as_bytes() else { return None };
    let (mut steps, mut path) = (steps, 1);
    while let [step @ (b'a' | b'd'), rest @ ..] = steps {
        (steps, path) = (rest, path << 1 | (*step == b'd') as u32);
    }
    if steps.is_empty() { Some(path) } else { None }
}

#[inline(always)]
pub(crate) fn follow(mut value: Value, mut path: u32) -> Option<Value> {
    while path > 1 {
        let pair = value.cast::<Pair>()?;
        (value, path) = (if path & 1 == 0 { pair.car() } else { pair.cdr() }, path >> 1);
    }
    Some(value)
}
