//! The gclab command line.
