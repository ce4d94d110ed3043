//! Which objects a root leads to, whatever the collector thinks.

use gclab_heap::RootKind;
use rustc_hash::FxHashMap;

use crate::model::{Field, Id, KEY, Model};

/// The last step of a shortest path to an object.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Via {
    Root(RootKind),
    Field(Field),
}

#[derive(Debug, Default)]
pub(crate) struct Reachable {
    via: FxHashMap<Id, Via>,
    /// Nearest to a root first.
    pub(crate) order: Vec<Id>,
}

impl Reachable {
    pub(crate) fn of(model: &Model) -> Reachable {
        let mut reachable = Reachable::default();
        model.root_references().for_each(|(kind, it)| reachable.add(it.target, Via::Root(kind)));
        // Ephemerons whose keys have not been reached yet, by key.
        let mut waiting: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        let mut next = 0;
        while let Some(&id) = reachable.order.get(next) {
            next += 1;
            let mut holders = waiting.remove(&id).unwrap_or_default();
            let key = model.target((id, KEY)).filter(|_| model.objects[id].is_weak());
            match key.filter(|&key| !reachable.contains(key)) {
                Some(key) => waiting.entry(key).or_default().push(id),
                None => holders.push(id),
            }
            for holder in holders {
                for (&offset, reference) in &model.objects[holder].references {
                    reachable.add(reference.target, Via::Field((holder, offset)));
                }
            }
        }
        reachable
    }

    fn add(&mut self, id: Id, via: Via) {
        if !self.contains(id) {
            self.via.insert(id, via);
            self.order.push(id);
        }
    }

    pub(crate) fn contains(&self, id: Id) -> bool {
        self.via.contains_key(&id)
    }

    /// The steps from a root to an object; none if it is unreachable.
    pub(crate) fn path(&self, id: Id) -> Vec<Via> {
        let earlier = |via: &Via| match *via {
            Via::Root(_) => None,
            Via::Field((holder, _)) => Some(self.via[&holder]),
        };
        let mut path: Vec<_> = std::iter::successors(self.via.get(&id).copied(), earlier).collect();
        path.reverse();
        path
    }
}
