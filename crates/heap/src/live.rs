//! The objects that are reachable while the world is stopped, for tools that show them.

use rustc_hash::FxHashMap;

use crate::weak::{KEY, VALUE};
use crate::{Address, Header, Layout, Memory, Object, RootKind, RootRange, TypeInfo, Words};

/// The reachable objects of a stopped heap, whatever its collector. Finding them changes nothing in
/// the heap, and takes a bit for each word near a live object and a work list.
///
/// ```
/// use gclab_heap::{Layout, LiveGraph, Memory, RootKind, RootRange, RootSlot, Slot, TypeInfo, Words};
///
/// static UNIT: TypeInfo = TypeInfo::new("Unit", Layout::Record(&[]));
/// let memory = Memory::reserve(Words(1 << 18), false)?;
/// memory.set_header(Memory::START, UNIT.header());
/// let slots = [RootSlot::new(Slot::to(Memory::START))];
///
/// let graph = LiveGraph::trace(&memory, &[RootRange { kind: RootKind::Local, slots: &slots, settled: 0, array: None }]);
/// assert_eq!(graph.objects().map(|(_, info)| info.name()).collect::<Vec<_>>(), ["Unit"]);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct LiveGraph<'a> {
    memory: &'a Memory,
    roots: Vec<(RootKind, Address)>,
    reached: AddressSet,
    /// By number, so that the registry is locked once for a type and not once for an object.
    types: Vec<Option<&'static TypeInfo>>,
}

/// A reference from one reachable object to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// Where its holder keeps it, from the header: see [`TypeInfo::word_name`].
    pub offset: Words,
    /// The object that it refers to.
    pub target: Address,
    /// Whether it is a weak reference's target or an ephemeron's key, which keeps nothing alive.
    pub is_weak: bool,
}

impl<'a> LiveGraph<'a> {
    /// Finds all that `roots` keep alive. A reference that a faulty collector has left to
    /// something other than an object is passed over: the verifier is what reports those.
    pub fn trace(memory: &'a Memory, roots: &[RootRange]) -> LiveGraph<'a> {
        let references = roots.iter().flat_map(|range| {
            range.slots.iter().filter_map(|slot| Some((range.kind, slot.get().reference()?)))
        });
        let (roots, types) = (references.collect(), vec![None; Header::MAX_TYPES]);
        let mut graph = LiveGraph { memory, roots, reached: AddressSet::default(), types };

        let mut work: Vec<_> = graph.roots.iter().map(|&(_, object)| object).collect();
        // The values of the ephemerons whose keys have not been reached yet, by key.
        let mut waiting: FxHashMap<Address, Vec<Address>> = FxHashMap::default();
        while let Some(address) = work.pop() {
            let Some(info) = graph.reach(address) else { continue };
            // Not `Memory::references`, which a recorder would take for a collector's scan.
            let slots = memory.object(address).slots.addresses();
            work.extend(slots.filter_map(|slot| memory.load(slot).reference()));
            if !waiting.is_empty() {
                work.extend(waiting.remove(&address).unwrap_or_default());
            }
            if let Layout::Ephemeron = info.layout()
                && let Some(value) = memory.load(address + VALUE).reference()
            {
                match memory.load(address + KEY).reference() {
                    Some(key) if !graph.reached.contains(key) => {
                        waiting.entry(key).or_default().push(value);
                    }
                    _ => work.push(value),
                }
            }
        }
        graph
    }

    /// Adds the object at `address` and gives its type, unless it is known or is no object.
    fn reach(&mut self, address: Address) -> Option<&'static TypeInfo> {
        if self.reached.contains(address) || !self.memory.span().contains(address) {
            return None;
        }
        let header = self.memory.header(address);
        let known = &mut self.types[header.type_number()];
        *known = known.or_else(|| TypeInfo::of(header));
        let info = known.filter(|info| info.describes(header))?;
        self.reached.insert(address);
        Some(info)
    }

    /// Each root that refers to an object, and that object.
    pub fn roots(&self) -> impl Iterator<Item = (RootKind, Address)> {
        self.roots.iter().copied().filter(|&(_, object)| self.reached.contains(object))
    }

    /// Each reachable object and its type, in order of address.
    pub fn objects(&self) -> impl Iterator<Item = (Object, &'static TypeInfo)> {
        let objects = self.reached.iter().map(|address| self.memory.object(address));
        objects.map(|object| (object, self.type_of(&object)))
    }

    /// What one of the [`objects`](LiveGraph::objects) refers to, among the others.
    pub fn references(&self, object: &Object) -> impl Iterator<Item = Reference> {
        let address = object.address;
        let is_dead = move |offset| {
            let target = self.memory.load(address + offset).reference();
            target.is_some_and(|target| !self.reached.contains(target))
        };
        let untraced: &[_] = match self.type_of(object).layout() {
            Layout::Weak => &[(KEY, true)],
            Layout::Ephemeron if !is_dead(KEY) => &[(KEY, true), (VALUE, false)],
            _ => &[],
        };
        let slots = object.slots.addresses().map(move |slot| (slot - address, false));
        slots.chain(untraced.iter().copied()).filter_map(move |(offset, is_weak)| {
            let target = self.memory.load(address + offset).reference()?;
            self.reached.contains(target).then_some(Reference { offset, target, is_weak })
        })
    }

    fn type_of(&self, object: &Object) -> &'static TypeInfo {
        self.types[object.header.type_number()].expect("the object has been reached")
    }
}

const CELLS_PER_PAGE: usize = 512;
const CELL_BITS: usize = u64::BITS as usize;
const PAGE_BITS: usize = CELLS_PER_PAGE * CELL_BITS;

/// A bit for each word, in pages that are made on demand: most of a heap's span is never used.
#[derive(Debug, Default)]
struct AddressSet(Vec<Option<Box<[u64; CELLS_PER_PAGE]>>>);

impl AddressSet {
    /// The page, the cell in it, and the bit in that.
    fn locate(address: Address) -> (usize, usize, u64) {
        let word = address.word_index();
        (word / PAGE_BITS, word % PAGE_BITS / CELL_BITS, 1 << (word % CELL_BITS))
    }

    fn contains(&self, address: Address) -> bool {
        let (page, cell, bit) = AddressSet::locate(address);
        matches!(self.0.get(page), Some(Some(cells)) if cells[cell] & bit != 0)
    }

    fn insert(&mut self, address: Address) {
        let (page, cell, bit) = AddressSet::locate(address);
        if page >= self.0.len() {
            self.0.resize(page + 1, None);
        }
        self.0[page].get_or_insert_with(|| Box::new([0; CELLS_PER_PAGE]))[cell] |= bit;
    }

    fn iter(&self) -> impl Iterator<Item = Address> {
        let pages = self.0.iter().enumerate();
        let pages = pages.filter_map(|(page, cells)| Some((page * PAGE_BITS, cells.as_ref()?)));
        let cells = pages
            .flat_map(|(first, cells)| (first..).step_by(CELL_BITS).zip(cells.iter().copied()));
        cells.flat_map(|(first, cell)| {
            let without_lowest = |&bits: &u64| Some(bits & bits.wrapping_sub(1));
            let rests = std::iter::successors(Some(cell), without_lowest);
            let rests = rests.take_while(|&bits| bits != 0);
            rests.map(move |bits| Address::of_word(first + bits.trailing_zeros() as usize))
        })
    }
}
