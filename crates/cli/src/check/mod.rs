//! `gclab check`.

mod args;
mod child;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use gclab::CollectorSpec;
use gclab_check::script::{ParseError, Script};
use gclab_check::{CHECKS, Check, FaultKind, Kit, Report, Verdict, in_turn};
use serde::Serialize;

pub(crate) use self::args::CheckArgs;
use crate::catalog::{check_option, find};
use crate::failure::{self, Failure};
use crate::output::{self, Output};
use crate::{Catalog, console};

/// Goes up when a key is removed or changes its meaning, but not when one is added.
const FORMAT_VERSION: u32 = 1;
const MAX_SCRIPT_BYTES: u64 = 1 << 20;

pub(crate) fn run(catalog: &Catalog, args: &CheckArgs) -> Result<(), Failure> {
    let kits = kits(catalog, args)?;
    let checks = checks(&args.only)?;
    match &args.script {
        Some(path) => replay(&kits, &read_script(path, str::parse)?),
        None if args.child => child::answer(&kits[0], checks[0]),
        None => check_all(&kits, &checks, args),
    }
}

fn kits(catalog: &Catalog, args: &CheckArgs) -> Result<Vec<Kit>, Failure> {
    let takes_options = |collector: &CollectorSpec| {
        args.set.iter().try_for_each(|(name, _)| check_option(collector, name))
    };
    let mut collectors: Vec<_> =
        args.collector.iter().map(|name| catalog.collector(name)).collect::<Result<_, _>>()?;
    if collectors.is_empty() {
        collectors.extend(catalog.collectors.iter().filter(|it| takes_options(it).is_ok()));
    }
    if collectors.is_empty() {
        collectors.push(catalog.default_collector);
    }
    let kit = |collector| {
        takes_options(&collector)?;
        let kit = Kit::new(collector).seed(args.seed).timeout(Duration::from_secs(args.timeout));
        let kit = args.set.iter().fold(kit, |kit, (name, value)| kit.set(name, value));
        if !args.set.is_empty() {
            kit.try_options()?;
        }
        Ok(kit.require(&args.require))
    };
    collectors.into_iter().map(kit).collect()
}

/// The checks with these names, or all, in their own order.
fn checks(names: &[String]) -> Result<Vec<&'static Check>, Failure> {
    for name in names {
        find("check", name, CHECKS, |check| check.name).map_err(|unknown| {
            let names: Vec<_> = CHECKS.iter().map(|check| check.name).collect();
            Failure::Usage {
                problem: unknown.to_string(),
                tip: format!("choose from {}", names.join(", ")),
            }
        })?;
    }
    Ok(CHECKS
        .iter()
        .filter(|it| names.is_empty() || names.iter().any(|name| name == it.name))
        .collect())
}

fn check_all(kits: &[Kit], checks: &[&'static Check], args: &CheckArgs) -> Result<(), Failure> {
    let [mut json] = output::open_all(&[], [("--json", args.json.as_deref())])?;
    let json_is_stdout = json.as_ref().is_some_and(|json| json.is_stdout);
    let print = if json_is_stdout { console::eprint } else { console::print };
    // A file is finished even if nobody reads the text any more.
    let (has_file, mut shown) = (json.as_ref().is_some_and(|json| json.staged.is_some()), Ok(()));
    let mut say = |text: &str| match print(text) {
        Err(failure) if has_file => {
            shown = Err(failure);
            Ok(())
        }
        printed => printed,
    };
    let (mut failed, mut limited) = (Vec::new(), Vec::new());
    for (index, collector) in kits.iter().map(|kit| kit.collector().name).enumerate() {
        say(&format!("{}{collector}\n", if index == 0 { "" } else { "\n" }))?;
        let mut report = Report { collector, verdicts: Vec::new() };
        for verdict in in_turn(checks.iter().copied(), |check| child::ask(collector, check, args)) {
            json.iter_mut().try_for_each(|json| write_json(json, collector, &verdict, args))?;
            say(&format!("{verdict}\n"))?;
            report.verdicts.push(verdict);
        }
        say(&(report.conclusion() + "\n"))?;
        match report.first_failure() {
            Some((_, fault)) if fault.kind == FaultKind::Limit => limited.push(collector),
            Some(_) => failed.push(collector),
            None => {}
        }
    }
    json.map_or(Ok(()), Output::commit)?;
    let tip = "--only CHECK explains one failure; save a script, and --script FILE runs it again";
    failure::gravest([outcome(&failed, "did not pass", tip), limit_outcome(&limited), shown])
}

fn limit_outcome(limited: &[&str]) -> Result<(), Failure> {
    let what = "could not be checked in full, because of a limit of this machine";
    outcome(limited, what, "raise the limit that is named above, or use another machine")
}

fn outcome(failed: &[&str], what: &str, tip: &str) -> Result<(), Failure> {
    let problem = format!("{} {what}", failed.join(", "));
    failed.is_empty().ok_or_else(|| Failure::Check { problem, tip: tip.to_owned() })
}

fn write_json(
    json: &mut Output,
    collector: &str,
    verdict: &Verdict,
    args: &CheckArgs,
) -> Result<(), Failure> {
    #[derive(Serialize)]
    struct Line<'a> {
        format_version: u32,
        collector: &'a str,
        options: BTreeMap<&'a str, &'a str>,
        seed: u64,
        #[serde(flatten)]
        verdict: &'a Verdict,
    }
    let options = args.set.iter().map(|(name, value)| (&**name, &**value)).collect();
    let line =
        Line { format_version: FORMAT_VERSION, collector, options, seed: args.seed, verdict };
    json.write_json_line(&line)
}

pub(crate) fn read_script<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, ParseError>,
) -> Result<T, Failure> {
    let wrong = |problem: String| Failure::Usage {
        problem: format!("the script '{}' {problem}", path.display()),
        tip: "a script is a text file with a step on each line, such as `new a`, `link a.left a`, \
              `drop a` or `collect`"
            .to_owned(),
    };
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_SCRIPT_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| wrong(format!("cannot be read: {cause}")))?;
    if bytes.len() as u64 > MAX_SCRIPT_BYTES {
        return Err(wrong("is larger than 1 MiB".to_owned()));
    }
    let text = String::from_utf8(bytes).map_err(|_| wrong("is not UTF-8 text".to_owned()))?;
    parse(&text).map_err(|error| wrong(format!("is wrong at {error}")))
}

/// Runs in this process, so that a debugger and the collector's own printing work.
fn replay(kits: &[Kit], script: &Script) -> Result<(), Failure> {
    let (mut failed, mut limited) = (Vec::new(), Vec::new());
    for kit in kits {
        let (name, result) = (kit.collector().name, kit.replay(script));
        console::print(&match &result {
            Ok(()) => format!("{name}: ok\n"),
            Err(fault) => format!("{name}: {fault}\n"),
        })?;
        let Err(fault) = result else { continue };
        if fault.kind == FaultKind::Limit { &mut limited } else { &mut failed }.push(name);
        if fault.kind == FaultKind::Hang {
            break;
        }
    }
    let tip = "what the collector prints shows here too";
    outcome(&failed, "did not get through the script", tip).and(limit_outcome(&limited))
}
