//! What a [`Map`](crate::Map) can have as its keys, and what it can look them up by.

use super::text;
use crate::{Any, Field, Gc, Mutator, Object, Store, Text, Value};

/// A [`Field`] type that a [`Map`](crate::Map) compares by value.
///
/// | Key | Two are equal if |
/// |---|---|
/// | An integer, `bool` | They are the same |
/// | [`Text`] | They have the same content |
/// | [`Any`] | They are texts with the same content, or else the same integer, constant, nil or object |
/// | `Option<T>` | Both are `None`, or they hold equal keys |
///
/// Implement it to use a record as a key. The fields that it reads must not change while the record
/// is in a map, or the map may not find it.
///
/// ```
/// use gclab::{Gc, Heap, Key, Map};
///
/// gclab::record! {
///     struct Point { x: u32, y: u32 }
/// }
///
/// impl Key for Point {
///     fn hash(point: Gc<Point>) -> u64 {
///         u64::from(point.x()) << 32 | u64::from(point.y())
///     }
///
///     fn equals(a: Gc<Point>, b: Gc<Point>) -> bool {
///         (a.x(), a.y()) == (b.x(), b.y())
///     }
/// }
///
/// let m = &mut Heap::builder().build()?.attach()?;
/// let s = m.scope()?;
/// let heights = Map::<Point, f64>::new_in(s)?;
/// heights.insert(s, Point::new_in(s, 3, 4)?, 8.5)?;
/// assert_eq!(heights.get(Point::new_in(s, 3, 4)?), Some(8.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a `Map`",
    note = "implement `gclab::Key` for it, or use an `IdentityMap`"
)]
pub trait Key: Field {
    /// A number that is the same for equal keys. The map mixes it, so it need not look random.
    fn hash(key: Self::Get<'_>) -> u64;

    /// Whether two keys are equal.
    fn equals(a: Self::Get<'_>, b: Self::Get<'_>) -> bool;
}

macro_rules! integer_keys {
    ($($integer:ty),*) => {$(
        impl Key for $integer {
            #[inline(always)]
            fn hash(key: $integer) -> u64 {
                key as u64
            }

            #[inline(always)]
            fn equals(a: $integer, b: $integer) -> bool {
                a == b
            }
        }
    )*};
}

integer_keys!(bool, u8, i32, u32, i64, u64);

impl Key for Text {
    #[inline(always)]
    fn hash(key: Gc<Text>) -> u64 {
        key.content_hash()
    }

    #[inline(always)]
    fn equals(a: Gc<Text>, b: Gc<Text>) -> bool {
        a.equals(b)
    }
}

impl Key for Any {
    #[inline]
    fn hash(key: Value) -> u64 {
        key.cast::<Text>().map_or_else(|| key.identity_hash(), Gc::content_hash)
    }

    #[inline]
    fn equals(a: Value, b: Value) -> bool {
        a == b || a.cast::<Text>().zip(b.cast()).is_some_and(|(a, b)| a.equals(b))
    }
}

impl<T: Object + Key + for<'m> Field<Get<'m> = Gc<'m, T>>> Key for Option<T> {
    #[inline]
    fn hash(key: Option<Gc<T>>) -> u64 {
        key.map_or(0, |key| T::hash(key))
    }

    #[inline]
    fn equals(a: Option<Gc<T>>, b: Option<Gc<T>>) -> bool {
        a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| T::equals(a, b))
    }
}

/// What a key of type `K` can be looked up by: whatever can be [stored](Store) as one, and a `&str`
/// or a `&String` for a [`Text`].
#[diagnostic::on_unimplemented(message = "a key of type `{K}` cannot be looked up by `{Self}`")]
pub trait Lookup<K: Key> {
    /// The key's hash, and a test for keys that are equal to it.
    #[doc(hidden)]
    fn hash_and_test<'m>(self, m: &'m Mutator) -> (u64, impl Fn(K::Get<'m>) -> bool);
}

impl<K: Key, S: Store<K>> Lookup<K> for S {
    #[inline(always)]
    fn hash_and_test<'m>(self, m: &'m Mutator) -> (u64, impl Fn(K::Get<'m>) -> bool) {
        let key = K::decode(m, self.encode(m));
        (K::hash(key), move |other| K::equals(key, other))
    }
}

impl Lookup<Text> for &str {
    #[inline(always)]
    fn hash_and_test<'m>(self, _: &'m Mutator) -> (u64, impl Fn(Gc<'m, Text>) -> bool) {
        (text::hash_of(self), move |other| other == self)
    }
}

impl Lookup<Text> for &String {
    #[inline(always)]
    fn hash_and_test<'m>(self, m: &'m Mutator) -> (u64, impl Fn(Gc<'m, Text>) -> bool) {
        Lookup::<Text>::hash_and_test(self.as_str(), m)
    }
}

/// Mixes `word` into `hash`, by folding the two halves of a wide product.
#[inline(always)]
pub(super) fn fold(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
