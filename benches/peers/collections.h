/* The string, the growable list and the hash map that the ordinary programs share. */
#pragma once
#include "support.h"

/* An immutable string. Its hash is 0 until it is first needed. */
typedef struct Text {
  uint32_t len, hash;
  char data[];
} Text;

INL Text *text_new(const char *data, size_t len) {
  Text *text = alloc_atomic(sizeof(Text) + len);
  text->len = len;
  text->hash = 0;
  memcpy(text->data, data, len);
  return text;
}

INL int text_equals(const Text *a, const Text *b) {
  return a == b || (a->len == b->len && !memcmp(a->data, b->data, a->len));
}

/* FNV-1a. */
INL uint32_t text_hash(Text *text) {
  if (text->hash) return text->hash;
  uint32_t hash = 2166136261u;
  for (uint32_t i = 0; i < text->len; i++) hash = (hash ^ (uint8_t)text->data[i]) * 16777619u;
  return text->hash = hash;
}

/* A list of pointers, which doubles as it grows. */
typedef struct List {
  int len, capacity;
  void **items;
} List;

static void list_grow(List *list) {
  list->capacity = list->capacity ? 2 * list->capacity : 4;
  void **items = alloc_any(list->capacity * sizeof *items);
  if (list->len) memcpy(items, list->items, list->len * sizeof *items);
  list->items = items;
}

INL void list_push(List *list, void *item) {
  if (list->len == list->capacity) list_grow(list);
  list->items[list->len++] = item;
}

/* A map has one kind of key, and numbers or pointers as values. */
typedef enum MapKind {
  TEXT_KEYS,    /* Compared by content. */
  WORD_KEYS,    /* Addresses, or made by `number_key`. */
  NUMBERS_ONLY, /* Keys made by `number_key` and numbers as values, so the table is not scanned. */
} MapKind;

/* A slot with no key is empty. */
typedef struct Slot {
  void *key;
  union {
    void *value;
    intptr_t number;
  };
} Slot;

/* Open addressing with linear probing, at most three quarters full. */
typedef struct Map {
  MapKind kind;
  uint32_t len, capacity;
  Slot *slots;
} Map;

#define FOR_EACH_SLOT(slot, map) \
  for (Slot *slot = (map)->slots, *end_ = slot + (map)->capacity; slot != end_; slot++) \
    if (slot->key)

/* An odd word is never null, and never keeps an object alive. */
INL void *number_key(int number) { return (void *)(2 * (uintptr_t)number + 1); }

INL int key_number(void *key) { return (uintptr_t)key / 2; }

INL Map *map_new(MapKind kind) { return MAKE(Map, .kind = kind); }

/* Where the probe for a key starts, by Fibonacci hashing. */
INL uint32_t map_home(Map *map, void *key) {
  uint64_t hash = map->kind == TEXT_KEYS ? text_hash(key) : (uintptr_t)key;
  return hash * 0x9e3779b97f4a7c15u >> (64 - __builtin_ctz(map->capacity));
}

/* The slot of a key, or the empty one where it belongs. */
INL Slot *map_probe(Map *map, void *key) {
  for (uint32_t i = map_home(map, key);; i = (i + 1) & (map->capacity - 1)) {
    Slot *slot = &map->slots[i];
    if (!slot->key || slot->key == key) return slot;
    if (map->kind != TEXT_KEYS) continue;
    Text *held = slot->key, *wanted = key;
    if (held->hash == wanted->hash && text_equals(held, wanted)) return slot;
  }
}

static void map_grow(Map *map) {
  Map old = *map;
  map->capacity = old.capacity ? 2 * old.capacity : 8;
  size_t size = map->capacity * sizeof(Slot);
  map->slots = map->kind == NUMBERS_ONLY ? memset(alloc_atomic(size), 0, size) : alloc_any(size);
  FOR_EACH_SLOT(slot, &old) *map_probe(map, slot->key) = *slot;
}

/* The value of a key, or null. */
INL void *map_get(Map *map, void *key) { return map->len ? map_probe(map, key)->value : 0; }

/* The slot of a key. A key that is absent is added, with a value of zero. */
INL Slot *map_entry(Map *map, void *key) {
  if (map->len >= map->capacity / 4 * 3) map_grow(map);
  Slot *slot = map_probe(map, key);
  if (!slot->key) {
    slot->key = key;
    map->len++;
  }
  return slot;
}

INL void map_put(Map *map, void *key, void *value) { map_entry(map, key)->value = value; }

/* Gives the value that the key had, or null. Later keys move back, so there are no tombstones. */
static void *map_remove(Map *map, void *key) {
  Slot *slot = map->len ? map_probe(map, key) : 0;
  if (!slot || !slot->key) return 0;
  void *value = slot->value;
  uint32_t mask = map->capacity - 1, hole = slot - map->slots;
  for (uint32_t i = (hole + 1) & mask; map->slots[i].key; i = (i + 1) & mask) {
    if (((i - map_home(map, map->slots[i].key)) & mask) < ((i - hole) & mask)) continue;
    map->slots[hole] = map->slots[i];
    hole = i;
  }
  map->slots[hole] = (Slot){0};
  map->len--;
  return value;
}
