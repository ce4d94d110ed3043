/* The memory that the kernel has given this process. */
#pragma once
#include "support.h"

static long kib(const char *path, const char *key) {
  FILE *file = fopen(path, "r");
  char line[256];
  long value = -1;
  while (file && value < 0 && fgets(line, sizeof line, file))
    if (!strncmp(line, key, strlen(key))) value = atol(line + strlen(key));
  if (value < 0) fail("the kernel does not report the resident memory");
  fclose(file);
  return value;
}

/* Prints the fields for a repeat's line. */
static void print_residency(void) {
  const char *status = "/proc/self/status", *maps = "/proc/self/smaps_rollup";
  printf(" peak_rss_kib=%ld", kib(status, "VmHWM:"));
  printf(" anonymous_kib=%ld", kib(status, "RssAnon:"));
  printf(" anonymous_huge_kib=%ld", kib(maps, "AnonHugePages:"));
  printf(" shared_kib=%ld", kib(status, "RssShmem:"));
  printf(" shared_huge_kib=%ld", kib(maps, "ShmemPmdMapped:"));
}
