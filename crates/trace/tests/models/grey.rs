//! Stands in for the grey set, which one thread owns at a time and so is no part of a protocol.

use gclab_heap::{Access, Address, Memory, Span};

pub trait Visitor {
    fn visit(&mut self, slot: Address);
}

/// Slots that lead nowhere, each of which is one edge.
#[derive(Debug, Default)]
pub struct Grey(Vec<Address>);

impl Grey {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn push_slots(&mut self, slots: Span) {
        self.0.extend(slots.addresses());
    }

    pub fn push_object(&mut self, object: Address) {
        self.0.push(object);
    }

    pub fn receive(&mut self, gift: Vec<Address>) {
        self.0.extend(gift);
    }

    pub fn split(&mut self) -> Vec<Address> {
        self.0.split_off(self.len() / 2)
    }

    pub fn drain(
        &mut self,
        _: &Memory,
        visitor: &mut impl Visitor,
        _: Access,
        budget: usize,
    ) -> usize {
        let followed = budget.min(self.len());
        self.0.drain(..followed).for_each(|slot| visitor.visit(slot));
        followed
    }
}
