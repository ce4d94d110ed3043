//! The crate as a collector and a runtime use it. Times are written in, never measured, unless a
//! test holds for any measurement.

mod dump;
mod fixture;
mod json;
mod log_text;
mod logger;
mod size;
mod slices;
mod statistics;
mod table;
mod utilisation;
mod verify;
mod windows;
