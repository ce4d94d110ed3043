//! Tests of gclab as a whole.
