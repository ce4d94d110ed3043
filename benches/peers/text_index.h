/* An inverted index with updates and ranked queries. TextIndex.java is the definition. */
#pragma once
#include "collections.h"

enum { NEWEST = 30, LONGEST_TEXT = 512 };

typedef struct Document {
  int id, deleted;
  Text *text;
} Document;

typedef struct Posting {
  Document *document;
  int count;
} Posting;

typedef struct Postings {
  List *list;
  int deleted;
} Postings;

static Text *random_text(int words) {
  char text[LONGEST_TEXT];
  int len = 0;
  for (int i = 0; i < words; i++) {
    int rank = below(32 << below(12));
    for (int rest = 26 + rank; rest > 0; rest /= 26) text[len++] = 'a' + rest % 26;
    text[len++] = ' ';
  }
  return text_new(text, len);
}

static Map *count_words(Text *text) {
  Map *counts = map_new(TEXT_KEYS);
  for (uint32_t start = 0, at = 0; at < text->len; at++) {
    if (text->data[at] != ' ') continue;
    map_entry(counts, text_new(text->data + start, at - start))->number++;
    start = at + 1;
  }
  return counts;
}

static void add_document(Map *index, Document *document) {
  Map *counts = count_words(document->text);
  FOR_EACH_SLOT(word, counts) {
    Slot *entry = map_entry(index, word->key);
    if (!entry->value) entry->value = MAKE(Postings, NEW(List), 0);
    list_push(((Postings *)entry->value)->list, MAKE(Posting, document, word->number));
  }
  GC_reachable_here(counts);
}

static void delete_document(Map *index, Document *document) {
  document->deleted = 1;
  Map *counts = count_words(document->text);
  FOR_EACH_SLOT(word, counts) {
    Postings *postings = map_get(index, word->key);
    if (2 * ++postings->deleted < postings->list->len) continue;
    List *kept = NEW(List);
    for (int i = 0; i < postings->list->len; i++) {
      Posting *posting = postings->list->items[i];
      if (!posting->document->deleted) list_push(kept, posting);
    }
    *postings = (Postings){kept, 0};
    if (!kept->len) map_remove(index, word->key);
  }
  GC_reachable_here(counts);
}

static int64_t search_index(Map *index, Text *query) {
  Map *scores = map_new(NUMBERS_ONLY), *words = count_words(query);
  FOR_EACH_SLOT(word, words) {
    Postings *postings = map_get(index, word->key);
    if (!postings) continue;
    int length = postings->list->len, rarity = 1 + 1000 / length;
    for (int i = length > NEWEST ? length - NEWEST : 0; i < length; i++) {
      Posting *posting = postings->list->items[i];
      if (posting->document->deleted) continue;
      map_entry(scores, number_key(posting->document->id))->number += rarity * posting->count;
    }
  }
  GC_reachable_here(words);
  int64_t best = 0;
  FOR_EACH_SLOT(score, scores) {
    int64_t ranked = score->number << 32 | key_number(score->key);
    if (ranked > best) best = ranked;
  }
  return best;
}

NOINL void text_index(int size) {
  Map *index = map_new(TEXT_KEYS);
  Refs *documents = refs(size);
  for (int step = 0; step < 3 * size; step++) {
    int slot = step < size ? step : below(size);
    if (documents->data[slot]) delete_document(index, documents->data[slot]);
    documents->data[slot] = MAKE(Document, step, 0, random_text(10 + below(50)));
    add_document(index, documents->data[slot]);
    fold(search_index(index, random_text(3)));
  }
  fold(index->len);
  GC_reachable_here(documents);
}
