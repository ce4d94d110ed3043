//! Lists that grow and shrink a page at a time, so that no step has to copy all of one.

use gclab_timing::ByteSize;

/// The most items in a page.
pub(super) const PAGE: usize = 512;

#[derive(Debug)]
pub(super) struct Pages<T> {
    /// None is empty.
    pages: Vec<Vec<T>>,
    len: usize,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Pages { pages: Vec::new(), len: 0 }
    }
}

impl<T> Pages<T> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(super) fn size(&self) -> ByteSize {
        ByteSize((self.len * size_of::<T>()) as u64)
    }

    pub(super) fn push(&mut self, item: T) {
        self.len += 1;
        match self.pages.last_mut() {
            Some(page) if page.len() < PAGE => page.push(item),
            Some(_) => self.pages.push_mut(Vec::with_capacity(PAGE)).push(item),
            None => self.pages.push(vec![item]),
        }
    }

    /// Removes the last page.
    pub(super) fn pop_page(&mut self) -> Option<Vec<T>> {
        self.pages.pop().inspect(|page| self.len -= page.len())
    }

    pub(super) fn append(&mut self, mut other: Pages<T>) {
        self.len += other.len;
        self.pages.append(&mut other.pages);
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.pages.iter().flatten()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.pages.iter_mut().flatten()
    }

    /// Removes every item, and frees each page once it has been passed.
    pub(super) fn take_all(&mut self) -> impl Iterator<Item = T> + use<T> {
        std::mem::take(self).pages.into_iter().flatten()
    }
}

impl<T> Extend<T> for Pages<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}
