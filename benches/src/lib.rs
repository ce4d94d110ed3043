//! Benchmarks of gclab, alone and beside other collectors.
