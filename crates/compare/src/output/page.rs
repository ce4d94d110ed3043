//! The HTML page.

use std::io;

use askama::Template;

use super::curves;
use super::sheet::{self, COLUMNS, MINIMUM_COLUMNS, Sheet};
use super::sweep::{Sweep, SweepSheet};
use crate::Comparison;

#[derive(Template)]
#[template(path = "page.html")]
struct Page {
    /// Each sweep of a parameter, with its curves as SVG.
    sweeps: Vec<(SweepSheet, String)>,
    /// Each study, with its curves as SVG.
    studies: Vec<(Sheet, Option<String>)>,
    key: Vec<(&'static str, String)>,
}

pub(super) fn html(comparison: &Comparison) -> io::Result<String> {
    let experiment = &comparison.experiment;
    let section = |study| Ok((Sheet::new(experiment, study), curves::all(experiment, study)?));
    let studies = comparison.studies.iter().map(section).collect::<io::Result<_>>()?;
    let sweeps = Sweep::split(comparison).filter_map(|(_, sweep)| sweep);
    let sweeps = sweeps.map(|it| Ok((it.sheet(), curves::across(&it)?)));
    let sweeps = sweeps.collect::<io::Result<_>>()?;
    Page { sweeps, studies, key: sheet::key(comparison) }.render().map_err(io::Error::other)
}
