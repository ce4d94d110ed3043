//! Weak references, ephemerons, identity hashes, owned values and finalization.

use gclab::{
    Any, Array, Ephemeron, FinalizationQueue, Gc, Mutator, Nil, OutOfMemory, Owned, Root, Value,
    Weak,
};

use super::objects::{Stamp, StampFields, State, WORD_BYTES, digest_array};
use super::settings::Settings;
use super::sizes::DRAWS;
use crate::Random;

const HOLDER_BYTES: u32 = 3 * WORD_BYTES;
const REFERENCE_BYTES: u32 = 2 * WORD_BYTES;
const EPHEMERON_BYTES: u32 = 3 * WORD_BYTES;
const OWNER_BYTES: u32 = WORD_BYTES;
/// The ring has an entry for each so many bytes of live data. It then adds at most 3% to that.
const LIVE_BYTES_PER_ENTRY: u64 = 512;

gclab::record! {
    /// Stands for an object in the weak tables, and lives exactly as long as that would.
    pub(super) struct Holder {
        object: Any,
        /// A weak reference to this holder, an ephemeron with it as the key, an owner, or nil.
        attachment: Any,
    }
}

#[derive(Clone, Copy)]
pub(super) enum WeakKind {
    Reference,
    Ephemeron,
    Hash,
    Owned,
}

/// The weak tables that one object is to be in.
#[derive(Clone, Copy)]
pub(super) struct Uses {
    kind: Option<WeakKind>,
    is_finalizable: bool,
}

pub(super) struct WeakObjects {
    /// A draw below this makes an object weak.
    weak_bound: u32,
    /// A draw below this makes an object finalizable.
    finalizable_bound: u32,
    kinds: &'static [WeakKind],
    queue: FinalizationQueue<Holder>,
    /// The latest weak references and ephemerons of temporaries. They outlive their targets here,
    /// so that a collection has to clear them.
    ring: Root<Array<Any>>,
    next_in_ring: usize,
}

impl WeakObjects {
    pub(super) fn new(m: &mut Mutator, settings: &Settings) -> Result<WeakObjects, OutOfMemory> {
        let entries = settings.least_live / LIVE_BYTES_PER_ENTRY;
        let entries = if settings.weak > 0.0 { entries as usize } else { 0 };
        Ok(WeakObjects {
            weak_bound: (settings.weak * DRAWS) as u32,
            finalizable_bound: (settings.finalizable * DRAWS) as u32,
            kinds: settings.weak_kinds,
            queue: FinalizationQueue::new(m.heap()),
            ring: Array::<Any>::new(m, entries, Nil)?.root(),
            next_in_ring: 0,
        })
    }

    /// The uses of the next object, if it has any.
    #[inline]
    pub(super) fn draw(&self, random: &mut Random) -> Option<Uses> {
        let mut is_below = |bound| bound > 0 && random.draw() < bound;
        let (is_weak, is_finalizable) =
            (is_below(self.weak_bound), is_below(self.finalizable_bound));
        let kind = is_weak.then(|| self.kinds[random.below(self.kinds.len() as u32)]);
        (is_weak || is_finalizable).then_some(Uses { kind, is_finalizable })
    }

    /// Allocates a holder of `object`, and puts it to its `uses`.
    pub(super) fn hold<'m>(
        &self,
        m: &'m mut Mutator,
        state: &mut State,
        object: &Root<Any>,
        uses: Uses,
    ) -> Result<Gc<'m, Holder>, OutOfMemory> {
        let holder = Holder::new(m, object, Nil)?.root();
        state.count(HOLDER_BYTES);
        if let Some(kind) = uses.kind {
            let attachment = attach(m, state, &holder, kind)?;
            holder.get(attachment.mutator()).set_attachment(attachment);
        }
        if uses.is_finalizable {
            self.queue.register(holder.get(m));
        }
        Ok(holder.get(m))
    }

    /// Keeps the weak reference or the ephemeron of a temporary's holder for a while.
    pub(super) fn outlive(&mut self, holder: Gc<Holder>) {
        let attachment = holder.attachment();
        if !attachment.is_nil() && attachment.cast::<Owned<u32>>().is_none() {
            let ring = self.ring.get(holder.mutator());
            ring.set(self.next_in_ring, attachment);
            self.next_in_ring = (self.next_in_ring + 1) % ring.len();
        }
    }

    /// Takes an object from the finalization queue, unless that is empty.
    pub(super) fn finalize_one(&self, m: &Mutator) -> bool {
        self.finalizable_bound > 0 && self.queue.pop(m).is_some()
    }
}

fn attach<'m>(
    m: &'m mut Mutator,
    state: &mut State,
    holder: &Root<Holder>,
    kind: WeakKind,
) -> Result<Value<'m>, OutOfMemory> {
    Ok(match kind {
        WeakKind::Reference => {
            state.count(REFERENCE_BYTES);
            Weak::<Holder>::new(m, holder)?.as_value()
        }
        WeakKind::Ephemeron => {
            let value = state.stamp(m)?.root();
            state.count(EPHEMERON_BYTES);
            Ephemeron::<Holder, Stamp>::new(m, holder, &value)?.as_value()
        }
        WeakKind::Hash => {
            // The hash depends on what other threads have asked for, so it is not in the checksum.
            holder.get(m).identity_hash();
            Value::new(m, Nil)
        }
        WeakKind::Owned => {
            state.count(OWNER_BYTES);
            Owned::new(m, state.random.draw())?.as_value()
        }
    })
}

/// A number that depends on a survivor's payload. The survivor is alive, so no collector may have
/// cleared its weak reference or its ephemeron.
pub(super) fn digest_payload(payload: Value) -> u32 {
    let plain = payload.as_int().map(i32::cast_unsigned).or_else(|| digest_array(payload));
    plain.unwrap_or_else(|| {
        let holder: Gc<Holder> = payload.cast().expect("any other payload is a holder");
        digest_payload(holder.object()) ^ digest_attachment(holder)
    })
}

fn digest_attachment(holder: Gc<Holder>) -> u32 {
    let attachment = holder.attachment();
    if let Some(reference) = attachment.cast::<Weak<Holder>>() {
        u32::from(reference.target() == Some(holder))
    } else if let Some(ephemeron) = attachment.cast::<Ephemeron<Holder, Stamp>>() {
        ephemeron.value().map_or(0, |stamp| stamp.value())
    } else {
        attachment.cast::<Owned<u32>>().map_or(0, |owner| *owner.value())
    }
}
