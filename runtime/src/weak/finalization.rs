//! Finalization, as a queue that the program drains.

use std::collections::VecDeque;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use gclab_heap::{Opaque, Slot};
use parking_lot::Mutex;

use crate::heap::{HeapId, Shared, SharedSlot};
use crate::{Field, Gc, Heap, Mutator, Object};

type Ready = Mutex<VecDeque<SharedSlot>>;

/// Gives objects back to the program once they are unreachable, so that it can clean up after them.
///
/// No code runs in a pause: a collection only queues the object, and keeps it and all that it
/// refers to. Objects that die together are queued together, in no promised order. Once popped an
/// object is an ordinary one again. Clones are handles to one queue, and dropping the last cancels
/// its registrations. Using it with another heap panics.
///
/// ```
/// use gclab::{FinalizationQueue, Heap};
///
/// gclab::record! {
///     struct File { descriptor: i32 }
/// }
///
/// let heap = Heap::builder().build()?;
/// let m = &mut heap.attach()?;
/// let unclosed = FinalizationQueue::new(&heap);
/// unclosed.register(File::new(m, 3)?);
/// m.collect();
/// assert_eq!(unclosed.pop(m).map(|file| file.descriptor()), Some(3));
/// assert_eq!(unclosed.pop(m), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct FinalizationQueue<T> {
    ready: Arc<Ready>,
    heap: HeapId,
    object: PhantomData<fn(T) -> T>,
}

impl<T: Object> FinalizationQueue<T> {
    /// An empty queue for objects of `heap`.
    pub fn new(heap: &Heap) -> FinalizationQueue<T> {
        FinalizationQueue { ready: Arc::default(), heap: heap.shared.id, object: PhantomData }
    }

    /// Has `object` queued when it becomes unreachable: once for each time that it is registered.
    ///
    /// # Panics
    /// If the collector does not support [weak references](crate::Feature::WeakReferences).
    pub fn register(&self, object: Gc<T>) {
        self.assert_own(object.mutator());
        let queue: Opaque = self.ready.clone();
        let m = object.mutator();
        m.weak_tables().add_finalizable(object.address(), &queue);
        let size = m.memory().object(object.address()).size;
        m.heap().shared.registered_words.fetch_add(size.0.into(), Relaxed);
    }

    /// Takes the object that has been queued for longest.
    pub fn pop<'m>(&self, m: &'m Mutator) -> Option<Gc<'m, T>> {
        self.assert_own(m);
        loop {
            let slot = self.ready.lock().pop_front();
            if slot.is_some() || !m.queue_some_finalizable() {
                return Some(T::decode(m, slot?.get().into()));
            }
        }
    }

    fn assert_own(&self, m: &Mutator) {
        assert!(self.heap == m.heap().shared.id, "this queue belongs to another heap");
    }
}

/// Puts some of the objects that a collection has kept in their queues. Tells whether any waited.
pub(crate) fn enqueue_some(heap: &Shared) -> bool {
    let Some(objects) = heap.weak.take_finalizable() else { return false };
    for (object, queue) in objects {
        let ready: &Ready = queue.downcast_ref().expect("only queues are registered");
        let slot = heap.shared_slots.add(Slot::to(object));
        ready.lock().push_back(slot);
    }
    true
}

impl<T> Clone for FinalizationQueue<T> {
    fn clone(&self) -> Self {
        FinalizationQueue { ready: self.ready.clone(), ..*self }
    }
}

impl<T> fmt::Debug for FinalizationQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FinalizationQueue").field("ready", &self.ready.lock().len()).finish()
    }
}
