//! The report as one page of HTML. The template escapes every name, and the script only sets text.

mod charts;
mod data;

use std::io::{self, Write};
use std::time::Duration;

use askama::Template;
use gclab::ByteSize;
use gclab::timing::human::{counted, figure, grouped, percent, time};
use gclab::timing::{Distribution, KindSummary, PhaseRole, PhaseSummary};

use self::data::Data;
use crate::history::{Run, size_fraction};
use crate::{Census, Finding, TypeCount};

const STYLE: &str = include_str!("../../templates/report.css");
const SCRIPT: &str = include_str!("../../templates/report.js");

/// Smaller types are summed in one row.
const MOST_TYPES: usize = 20;
/// A smaller part of a phase gets no row.
const LEAST_SHARE: f64 = 0.005;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    title: &'a str,
    cut_short: Option<&'a str>,
    run: &'a Run<'a>,
    findings: &'a [Finding],
    heap_chart: String,
    pause_chart: String,
    utilisation_chart: String,
    data: Data,
}

pub(crate) fn write(
    run: &Run,
    findings: &[Finding],
    title: &str,
    cut_short: Option<&str>,
    out: &mut impl Write,
) -> io::Result<()> {
    let (pause_chart, marks) = charts::pauses(run).map_err(io::Error::other)?;
    let page = Page {
        title,
        cut_short,
        run,
        findings,
        heap_chart: charts::occupancy(run).map_err(io::Error::other)?,
        pause_chart,
        utilisation_chart: charts::utilisation(run).map_err(io::Error::other)?,
        data: Data::new(run, &marks),
    };
    out.write_all(page.render().map_err(io::Error::other)?.as_bytes())?;
    out.flush()
}

// What the template calls. It passes its arguments by reference.
impl Page<'_> {
    /// Each headline figure, and what it is.
    fn figures(&self) -> Vec<(String, &'static str)> {
        let (run, totals) = (self.run, &self.run.totals);
        let mut figures = vec![
            (time(run.own_time()), "run time"),
            (grouped(totals.collections), "collections"),
            (percent(run.share(totals.pauses.total)), "of the time paused"),
            (time(totals.pauses.p99), "p99 pause"),
            (time(totals.pauses.max), "longest pause"),
            (time(totals.longest_delay), "longest delay"),
            (totals.allocated.to_string(), "allocated"),
        ];
        let most_live = run.capture.map(|it| it.census.size().max(run.history.most_live));
        figures.extend(most_live.map(|size| (size.to_string(), "most seen alive")));
        figures
    }

    /// The pieces of `advice`, and whether each is an option.
    fn pieces<'t>(&self, advice: &'t str) -> impl Iterator<Item = (&'t str, bool)> {
        advice.split('`').zip([false, true].into_iter().cycle())
    }

    /// Each kind of collection, and the sign and the colour that the charts give it.
    fn kinds(&self) -> impl Iterator<Item = (&KindSummary, char, String)> {
        let kinds = self.run.totals.kinds.iter().enumerate();
        kinds.map(|(index, kind)| (kind, charts::sign(index), charts::css_colour(index)))
    }

    /// The heading, colour and phases of each kind of collection and of concurrent work.
    fn phase_tables(&self) -> Vec<(String, String, &[PhaseSummary])> {
        let paused = self.kinds().map(|(kind, sign, colour)| {
            let count = counted(kind.collections, "collection");
            (format!("{sign} {}: {count}", kind.name), colour, &kind.phases[..])
        });
        let concurrent = self.run.totals.concurrent.iter().map(|work| {
            let heading = format!("{}, in no pause: {}", work.name, grouped(work.lengths.count));
            (heading, "gray".to_owned(), &work.phases[..])
        });
        paused.chain(concurrent).collect()
    }

    fn percentiles(&self, pauses: &Distribution) -> [String; 7] {
        let Distribution { count, total, p50, p90, p99, p999, max } = *pauses;
        let [total, p50, p90, p99, p999, max] = [total, p50, p90, p99, p999, max].map(figure);
        [grouped(count), total, p50, p90, p99, p999, max]
    }

    /// The phases that ran. A worker's total is left out, since it repeats the rows above it.
    fn phases<'k>(&self, all: &'k [PhaseSummary]) -> impl Iterator<Item = &'k PhaseSummary> {
        let matters = |phase: &PhaseSummary| phase.depth == 0 || phase.share >= Some(LEAST_SHARE);
        let ran = all.iter().filter(|it| it.count > 0 && it.role != PhaseRole::WorkerTotal);
        ran.filter(move |phase| matters(phase))
    }

    fn phase_cells(&self, phase: &PhaseSummary) -> [String; 5] {
        let [total, mean, p99, max] = [phase.total, phase.mean, phase.p99, phase.max].map(figure);
        let imbalance = phase.imbalance.map_or_default(|ratio| format!("{ratio:.2}"));
        [total, mean, p99, max, imbalance]
    }

    fn phase_share(&self, phase: &PhaseSummary) -> String {
        percent(phase.share.unwrap_or(0.0))
    }

    /// A name, and its objects, size and share.
    fn type_rows(&self, census: &Census) -> Vec<(String, String, ByteSize, String)> {
        let row = |name, types: &[TypeCount]| {
            let part = Census { types: types.to_vec() };
            let share = percent(size_fraction(part.size(), census.size()));
            (name, grouped(part.objects()), part.size(), share)
        };
        let (largest, rest) = census.types.split_at(census.types.len().min(MOST_TYPES));
        let rest = (!rest.is_empty()).then(|| row(counted(rest.len() as u64, "other type"), rest));
        largest.iter().map(|count| row(count.name.to_owned(), &[*count])).chain(rest).collect()
    }

    fn time(&self, length: &Duration) -> String {
        time(*length)
    }

    fn counted(&self, count: &u64, noun: &str) -> String {
        counted(*count, noun)
    }
}
