//! Finding one object without tracing them all.
//!
//! Each object has a *lead*: a slot that has held it. Leads are checked as they are followed, so a
//! stale one costs a trace and never gives a wrong answer.

use super::Operand;
use super::model::{Id, Model, Via};

impl Model {
    /// Whether a root leads to the object. If that takes a trace, it renews every lead.
    pub(super) fn is_reachable(&mut self, id: Id) -> bool {
        if self.known_path(id).is_some() {
            return true;
        }
        let reachable = self.reachable();
        for (&id, &via) in reachable.via.iter().filter(|(_, via)| !matches!(via, Via::Root(_))) {
            self.objects[id].lead = Some(via);
        }
        reachable.contains(id)
    }

    /// The slots from the object back to a root, if its leads still hold.
    pub(super) fn known_path(&self, mut id: Id) -> Option<Vec<Via>> {
        let mut path = Vec::new();
        // Only leads that go round a cycle make a longer one.
        while path.len() < self.objects.len() {
            let is_rooted = self.roots.contains_key(&id);
            let via = if is_rooted { Via::Root(id) } else { self.objects[id].lead? };
            path.push(via);
            let held = Operand::Object(id);
            match via {
                Via::Root(_) => return Some(path),
                Via::Stack(index) if self.stack.get(index) == Some(&held) => return Some(path),
                Via::Slot(holder, index) if self.objects[holder].holds(index, held) => id = holder,
                _ => break,
            }
        }
        None
    }

    /// Resolves a value that is about to be put in `slot`. An object with no root has just been
    /// reached by its lead, and keeps that.
    pub(super) fn stored(&mut self, value: &Operand, slot: Via) -> Operand<Id> {
        let value = value.map(|name| self.id(name));
        if let Some(&id) = value.object().filter(|id| self.roots.contains_key(id)) {
            self.objects[id].lead = Some(slot);
        }
        value
    }
}
