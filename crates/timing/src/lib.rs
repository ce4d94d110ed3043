//! Per-worker phase timing for garbage collectors: tables, the log and the dump.
