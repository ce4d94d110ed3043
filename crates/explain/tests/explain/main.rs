//! Recordings of real collectors, sound and broken, and the page that shows them.

#[path = "../../../../examples/laboratory/cheney.rs"]
mod cheney;
#[path = "../../../../examples/laboratory/mark_compact.rs"]
mod mark_compact;
#[path = "../../../../examples/laboratory/reference_counting.rs"]
mod reference_counting;

mod faults;
mod replay;
mod scenarios;
mod scheme;
mod support;
