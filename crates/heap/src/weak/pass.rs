//! Going through a table a page at a time.

use std::mem;

use super::pages::Pages;
use crate::Address;

/// One table's entries, on their way through a stage.
#[derive(Debug)]
pub(super) struct Pass<T> {
    pub(super) ahead: Pages<(Address, T)>,
    kept: Pages<(Address, T)>,
    /// How many there were at first.
    pub(super) total: usize,
}

impl<T> Pass<T> {
    pub(super) fn new(ahead: Pages<(Address, T)>) -> Pass<T> {
        Pass { total: ahead.len(), ahead, kept: Pages::default() }
    }

    /// Passes one page, and gives the entries that are not to be kept. `None` if all have passed.
    pub(super) fn next(
        &mut self,
        mut keeps: impl FnMut(Address) -> bool,
    ) -> Option<Vec<(Address, T)>> {
        let mut page = self.ahead.pop_page()?;
        self.kept.extend(page.extract_if(.., |entry| keeps(entry.0)));
        Some(page)
    }

    /// Passes one page, and keeps all of it. Tells whether there was one.
    pub(super) fn visit_next(&mut self, mut visit: impl FnMut(Address)) -> bool {
        let keeps = |object| {
            visit(object);
            true
        };
        self.next(keeps).is_some()
    }

    pub(super) fn removed(&self) -> usize {
        self.total - self.ahead.len() - self.kept.len()
    }

    /// Starts again with those that were kept.
    pub(super) fn rewind(&mut self) {
        self.ahead = self.remaining();
    }

    pub(super) fn remaining(&mut self) -> Pages<(Address, T)> {
        self.kept.append(mem::take(&mut self.ahead));
        mem::take(&mut self.kept)
    }
}
