//! Tests of the `gclab` program, each of which starts it as a user would.

mod check;
#[cfg(unix)]
mod children;
mod compare;
mod course;
mod explain;
mod exports;
mod failures;
mod files;
mod identities;
#[cfg(target_os = "linux")]
mod limits;
mod params;
#[cfg(unix)]
mod replacing;
mod running;
mod scheme;
#[cfg(unix)]
mod signals;
mod support;
mod usage;
mod windows;
