//! Committing the pages of a heap and of its side tables, and giving them back.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use gclab_os::Mapping;

use super::Memory;
use crate::mapping::{TablePages, touch_pages};
use crate::{SideTable, Span, TableEntry, Words};

fn bytes_of(span: Span) -> Range<usize> {
    span.start.word_index() * 4..span.end.word_index() * 4
}

impl Memory {
    /// On Linux, takes the page faults of `span` now, so that its first user does not have to.
    pub fn commit(&self, span: Span) {
        self.mappings.words.populate(bytes_of(span.overlap(self.span())));
    }

    /// On Linux, has all later page faults commit huge pages, in the side tables too.
    pub fn prefer_huge_pages(&self) {
        self.mappings.all_huge.store(true, Relaxed);
        self.mappings.words.prefer_huge_pages(0..usize::MAX);
        for (table, _) in self.entries_over(self.span()) {
            table.mapping().prefer_huge_pages(0..usize::MAX);
        }
    }

    /// Takes the page faults of `page`, which lies within one huge page, and of the side tables
    /// that cover it. With `as_huge` it asks for huge pages there. No other thread is held up
    /// meanwhile, unless it touches the same page.
    pub fn prepare(&self, page: Span, as_huge: bool) {
        if as_huge && page.len() == Memory::HUGE_PAGE {
            self.mappings.words.prefer_huge_pages(bytes_of(page));
        }
        touch_pages(self.words(page.start, page.len()));
        for (table, entries) in self.entries_over(page) {
            let start = table.bytes_of(entries.clone()).start;
            if as_huge && start > 0 && start.is_multiple_of(Mapping::HUGE_PAGE) {
                table.mapping().prefer_huge_pages(start..start + Mapping::HUGE_PAGE);
            }
            table.touch(entries);
        }
    }

    /// Gives the huge pages within `span`, which holds nothing live, back to the system, and the
    /// pages of the side tables that cover them.
    pub fn decommit(&self, span: Span) {
        let mut whole = span.chunks(Memory::HUGE_PAGE).filter(|it| it.len() == Memory::HUGE_PAGE);
        let Some(first) = whole.next() else { return };
        let pages = Span { end: whole.last().unwrap_or(first).end, ..first };
        self.discard(&self.mappings.words, bytes_of(pages));
        for (table, entries) in self.entries_over(pages) {
            self.discard(table.mapping(), table.bytes_of(entries));
        }
    }

    fn discard(&self, mapping: &Mapping, bytes: Range<usize>) {
        // The next to touch a page that was prepared as a huge one may be a mutator.
        if !self.mappings.all_huge.load(Relaxed) {
            let page = Mapping::HUGE_PAGE;
            mapping.prefer_small_pages(bytes.start / page * page..bytes.end.next_multiple_of(page));
        }
        mapping.discard(bytes);
    }

    pub(crate) fn cover_with<T: TableEntry>(&self, table: &SideTable<T>, covers: Words) {
        self.mappings.side_tables.lock().push((table.pages(), covers));
    }

    /// Each side table, and its entries that cover only words of `span`.
    fn entries_over(&self, span: Span) -> Vec<(Arc<dyn TablePages>, Range<usize>)> {
        let entries = |covers: Words| {
            let end = span.end.word_index() / covers.count();
            span.start.word_index().div_ceil(covers.count()).min(end)..end
        };
        let tables = self.mappings.side_tables.lock();
        tables.iter().map(|(table, covers)| (Arc::clone(table), entries(*covers))).collect()
    }
}
