/* With TIME_STEPS set, notes the slow steps of a workload, outside the collected heap. */
#pragma once
#include "support.h"

enum { SLOW_NS = 2000, MOST_SLOW_STEPS = 1 << 20 };

static struct Step {
  long start, length;
} *slow_steps; /* null unless steps are timed */
static long slow_count, step_count, first_step, last_step;

static void init_steps(void) {
  if (!getenv("TIME_STEPS")) return;
  slow_steps = malloc(MOST_SLOW_STEPS * sizeof *slow_steps);
  if (!slow_steps) fail("no room for the steps");
  memset(slow_steps, 1, MOST_SLOW_STEPS * sizeof *slow_steps);
}

/* Ends the last step, if there was one, and begins the next. */
INL void next_step(void) {
  if (__builtin_expect(!slow_steps, 1)) return;
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  long ns = t.tv_sec * 1000000000L + t.tv_nsec;
  if (!step_count++) {
    first_step = ns;
  } else if (ns - last_step > SLOW_NS) {
    if (slow_count == MOST_SLOW_STEPS) fail("too many slow steps");
    slow_steps[slow_count++] = (struct Step){last_step - first_step, ns - last_step};
  }
  last_step = ns;
}

/* Prints the fields for a repeat's line, and starts afresh. */
static void print_steps(void) {
  if (!slow_steps) return;
  printf(" steps=%ld steps_ns=%ld slow_steps=", step_count - 1, last_step - first_step);
  for (long i = 0; i < slow_count; i++) printf("%ld+%ld,", slow_steps[i].start, slow_steps[i].length);
  slow_count = step_count = 0;
}
