/* What the workloads share: the collector's set-up, allocation, measurement and random numbers. */
#pragma once
#define _GNU_SOURCE
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define INL static inline __attribute__((always_inline))
#define NOINL static __attribute__((noinline))
#define NEW(T) ((T *)alloc(sizeof(T)))
/* A new object with these fields, which are evaluated first, in no set order. */
#define MAKE(T, ...) ({ T made_ = {__VA_ARGS__}; (T *)memcpy(NEW(T), &made_, sizeof(T)); })
#define MAKE_ATOMIC(T, ...) \
  ({ T made_ = {__VA_ARGS__}; (T *)memcpy(alloc_atomic(sizeof(T)), &made_, sizeof(T)); })

typedef struct Tree {
  struct Tree *left, *right;
} Tree; /* also Pair */

typedef struct Bytes {
  uint32_t len;
  uint8_t data[];
} Bytes;

typedef struct Refs {
  uint32_t len;
  void *data[];
} Refs;

static double pause_start, pause_total, pause_max;
/* A free list for each number of 16-byte granules. */
static void *free_lists[17], *atomic_free_lists[17];
enum { LARGEST_LISTED = 16 * 16 };

static double millis(clockid_t clock) {
  struct timespec t;
  clock_gettime(clock, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

static double now(void) { return millis(CLOCK_MONOTONIC); }

static void fail(const char *why) {
  fprintf(stderr, "%s\n", why);
  exit(1);
}

static void on_event(GC_EventType event) {
  if (event == GC_EVENT_START) {
    pause_start = now();
    /* The collector does not follow the links of pointer-free objects, so it frees these lists. */
    memset(atomic_free_lists, 0, sizeof atomic_free_lists);
  }
  if (event != GC_EVENT_END) return;
  double pause = now() - pause_start;
  pause_total += pause;
  pause_max = fmax(pause_max, pause);
}

/* Linked with --wrap=mmap, so the collector's heap gets huge pages as the JVM's does. */
void *__real_mmap(void *, size_t, int, int, int, off_t);

__attribute__((used, visibility("default"))) void *__wrap_mmap(void *at, size_t n, int prot,
                                                               int flags, int fd, off_t offset) {
  void *memory = __real_mmap(at, n, prot, flags, fd, offset);
  if (memory != MAP_FAILED && n >= 2 << 20) madvise(memory, n, MADV_HUGEPAGE);
  return memory;
}

static void init(size_t heap) {
  if (heap) {
    setenv("GC_UNMAP_THRESHOLD", "0", 1);
    setenv("GC_USE_ENTIRE_HEAP", "1", 1);
  }
  GC_set_all_interior_pointers(0);
  GC_INIT();
  GC_start_mark_threads();
  GC_set_on_collection_event(on_event);
  if (!heap) return;
  GC_set_max_heap_size(heap);
  if (!GC_expand_hp(heap - GC_get_heap_size())) fail("cannot reserve the heap");
  GC_set_dont_expand(1);
  GC_set_max_retries(2);
}

INL void *alloc(size_t n) {
  size_t granules = (n + 15) / 16;
  void **list = &free_lists[granules];
  if (__builtin_expect(!*list, 0)) {
    GC_generic_malloc_many(granules * 16, GC_I_NORMAL, list);
    if (!*list) fail("out of memory");
  }
  void **object = *list;
  *list = *object;
  *object = 0;
  return object;
}

/* Cleared memory of any size. */
INL void *alloc_any(size_t n) {
  void *object = n <= LARGEST_LISTED ? alloc(n) : GC_malloc(n);
  if (!object) fail("out of memory");
  return object;
}

/* Memory of any size that holds no pointers. It is neither scanned nor cleared. */
INL void *alloc_atomic(size_t n) {
  if (n > LARGEST_LISTED) {
    void *object = GC_malloc_atomic(n);
    if (!object) fail("out of memory");
    return object;
  }
  size_t granules = (n + 15) / 16;
  void **list = &atomic_free_lists[granules];
  if (__builtin_expect(!*list, 0)) {
    GC_generic_malloc_many(granules * 16, GC_I_PTRFREE, list);
    if (!*list) fail("out of memory");
  }
  void **object = *list;
  *list = *object;
  return object;
}

INL Bytes *raw_bytes(size_t n) {
  Bytes *b = GC_malloc_atomic(sizeof(Bytes) + n);
  if (!b) fail("out of memory");
  b->len = n;
  return b;
}

INL Bytes *bytes(size_t n) {
  Bytes *b = raw_bytes(n);
  memset(b->data, 0, n);
  return b;
}

INL Refs *refs(size_t n) {
  Refs *r = GC_malloc(8 + 8 * n);
  if (!r) fail("out of memory");
  r->len = n;
  return r;
}

static uint64_t state, sum;

INL int next(void) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return state >> 34;
}

INL int below(int bound) { return next() % bound; }

INL void fold(int64_t x) { sum = sum * 31 + x; }
