//! What each parameter of `synthetic` does, in counts and sizes.

mod census;
mod checksums;
mod effects;
