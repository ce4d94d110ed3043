//! An inverted index in memory, whose documents are replaced while it answers ranked queries.

use gclab::{Array, ByteSize, Gc, Map, Mutator, Nil, OutOfMemory, Scope, Text, Vector};

use super::Made;
use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "text-index",
    summary: "an inverted index, updated and queried",
    size_means: "documents in the index",
    sizes: 1..=10_000_000,
    default_size: 10_000,
    small_size: 40,
    benchmark_heap: ByteSize::mib(56),
    program: Body::Plain(run),
};

/// A query reads only this many of a word's postings, the newest.
const NEWEST: usize = 30;

gclab::record! {
    struct Document { id: u32, text: Text, is_deleted: bool }
    struct Posting { document: Document, count: u32 }
    /// The postings of deleted documents stay until they are half of the list.
    struct Postings { list: Vector<Posting>, deleted: u32 }
}

type Index = Map<Text, Postings>;

/// Each word is followed by a space. Short words are the common ones, as by Zipf's law.
fn random_text<'s>(s: &'s Scope, words: usize, random: &mut Random) -> Made<'s, Text> {
    let mut text = String::new();
    for _ in 0..words {
        let vocabulary = 32 << random.below(12);
        let mut rest = 26 + random.below(vocabulary);
        while rest > 0 {
            text.push(char::from(b'a' + (rest % 26) as u8));
            rest /= 26;
        }
        text.push(' ');
    }
    Text::new_in(s, &text)
}

fn count_words<'s>(s: &'s Scope, text: Gc<'s, Text>) -> Made<'s, Map<Text, u32>> {
    let counts = Map::<Text, u32>::new_in(s)?;
    let mut start = 0;
    for at in (0..text.len()).filter(|&at| text.byte(at) == b' ') {
        let word = text.slice(s, start..at)?;
        counts.insert(s, word, counts.get(word).unwrap_or(0) + 1)?;
        start = at + 1;
    }
    Ok(counts)
}

fn add(s: &Scope, index: Gc<Index>, document: Gc<Document>) -> Result<(), OutOfMemory> {
    for (word, count) in count_words(s, document.text())?.iter() {
        let postings = match index.get(word) {
            Some(postings) => postings,
            None => {
                let postings = Postings::new_in(s, Vector::<Posting>::new_in(s)?, 0)?;
                index.insert(s, word, postings)?;
                postings
            }
        };
        postings.list().push(s, Posting::new_in(s, document, count)?)?;
    }
    Ok(())
}

fn delete(s: &Scope, index: Gc<Index>, document: Gc<Document>) -> Result<(), OutOfMemory> {
    document.set_is_deleted(true);
    for (word, _) in count_words(s, document.text())?.iter() {
        let postings = index.get(word).expect("the document was added");
        postings.set_deleted(postings.deleted() + 1);
        if 2 * (postings.deleted() as usize) < postings.list().len() {
            continue;
        }
        let kept = Vector::<Posting>::new_in(s)?;
        for posting in postings.list().iter().filter(|it| !it.document().is_deleted()) {
            kept.push(s, posting)?;
        }
        postings.set_list(kept);
        postings.set_deleted(0);
        if kept.is_empty() {
            index.remove(word);
        }
    }
    Ok(())
}

/// The best score in the upper half, and in the lower the newest document that has it.
fn search(s: &Scope, index: Gc<Index>, query: Gc<Text>) -> Result<u64, OutOfMemory> {
    let scores = Map::<u32, u32>::new_in(s)?;
    for (word, _) in count_words(s, query)?.iter() {
        let Some(postings) = index.get(word) else { continue };
        let length = postings.list().len();
        let rarity = 1 + 1000 / length as u32;
        for i in length.saturating_sub(NEWEST)..length {
            let posting = postings.list().get(i);
            if !posting.document().is_deleted() {
                let id = posting.document().id();
                scores.insert(s, id, scores.get(id).unwrap_or(0) + rarity * posting.count())?;
            }
        }
    }
    Ok(scores.iter().map(|(id, score)| u64::from(score) << 32 | u64::from(id)).max().unwrap_or(0))
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let index = Index::new_in(m.scope()?)?.root();
    let documents = Array::<Option<Document>>::new(m, size as usize, Nil)?.root();
    for step in 0..3 * size {
        let s = m.scope()?;
        let (index, documents) = (index.get(s), documents.get(s));
        let slot = if step < size { step as usize } else { random.below(size) };
        if let Some(old) = documents.get(slot) {
            delete(s, index, old)?;
        }
        let text = random_text(s, 10 + random.below(50), &mut random)?;
        let document = Document::new_in(s, step, text, false)?;
        documents.set(slot, document);
        add(s, index, document)?;
        sum.fold(search(s, index, random_text(s, 3, &mut random)?)?);
    }
    sum.fold(index.get(m).len() as u64);
    Ok(sum)
}
