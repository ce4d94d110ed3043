//! `--param`, and `--sweep` of a workload's parameter.

use gclab_compare::{Target, Variant};
use gclab_workloads::Workload;

use crate::Catalog;
use crate::catalog::{self, find};
use crate::failure::Failure;

/// The `KEY=LIST` of `--sweep`.
pub(super) struct Sweep {
    pub(super) key: String,
    pub(super) values: Vec<String>,
}

impl Sweep {
    pub(super) fn new(key: &str, list: &str) -> Sweep {
        let values = list.split(',').map(|value| value.trim().to_owned());
        Sweep { key: key.to_owned(), values: values.collect() }
    }
}

/// Whether any of `targets` has a parameter called `key`.
pub(super) fn is_declared(catalog: &Catalog, targets: &[Target], key: &str) -> bool {
    workloads(catalog, targets).any(|workload| declares(workload, key))
}

/// Gives each target those of `settings` that it declares. One that declares the key of `sweep`
/// becomes a target for each value.
pub(super) fn apply(
    catalog: &Catalog,
    targets: Vec<Target>,
    settings: &[(String, String)],
    sweep: Option<&Sweep>,
) -> Result<Vec<Target>, Failure> {
    if let Some((key, _)) = settings.iter().find(|(key, _)| !is_declared(catalog, &targets, key)) {
        return Err(unknown_param(catalog, &targets, key));
    }
    let mut applied = Vec::new();
    for mut target in targets {
        let Ok(workload) = catalog.workload(&target.name) else {
            applied.push(target);
            continue;
        };
        let own = settings.iter().filter(|(key, _)| declares(workload, key));
        let params = catalog::params(workload, own)?;
        let owned = |(key, value): (&str, &str)| (key.to_owned(), value.to_owned());
        target.params = params.given().map(owned).collect();
        target.default_params = workload.default_params().all().map(owned).collect();
        match sweep.filter(|sweep| declares(workload, &sweep.key)) {
            Some(sweep) => {
                check_values(workload, sweep)?;
                applied.extend(target.sweep(&sweep.key, &sweep.values));
            }
            None => applied.push(target),
        }
    }
    Ok(applied)
}

/// The error for a swept key that is neither an option nor a parameter, if the targets have any.
pub(super) fn unknown_sweep(
    catalog: &Catalog,
    targets: &[Target],
    variants: &[Variant],
    key: &str,
) -> Option<Failure> {
    let mut names = declared(catalog, targets)?;
    let collectors = variants.iter().filter_map(|it| catalog.collector(&it.collector).ok());
    for collector in collectors {
        names.extend(collector.all_options().map(|option| option.name));
    }
    names.push(Variant::WORKERS);
    names.sort();
    names.dedup();
    find("option or parameter", key, &names, |name| name).err()
}

fn unknown_param(catalog: &Catalog, targets: &[Target], key: &str) -> Failure {
    let names = declared(catalog, targets);
    let with_suggestion = names.and_then(|names| find("parameter", key, &names, |name| name).err());
    with_suggestion.unwrap_or_else(|| Failure::Usage {
        problem: format!("none of these targets has a parameter called '{key}'"),
        tip: "`gclab list` shows each workload's parameters".to_owned(),
    })
}

/// The names of the targets' parameters, if they have any.
fn declared(catalog: &Catalog, targets: &[Target]) -> Option<Vec<&'static str>> {
    let names: Vec<_> =
        workloads(catalog, targets).flat_map(Workload::params).map(|it| it.name).collect();
    (!names.is_empty()).then_some(names)
}

fn check_values(workload: &Workload, Sweep { key, values }: &Sweep) -> Result<(), Failure> {
    for (index, value) in values.iter().enumerate() {
        catalog::params(workload, [&(key.clone(), value.clone())])?;
        if values[..index].contains(value) {
            let problem = format!("the sweep of '{key}' has the value '{value}' twice");
            return Err(Failure::Usage { problem, tip: "leave one out".to_owned() });
        }
    }
    Ok(())
}

fn workloads(catalog: &Catalog, targets: &[Target]) -> impl Iterator<Item = &'static Workload> {
    targets.iter().filter_map(|target| catalog.workload(&target.name).ok())
}

fn declares(workload: &Workload, key: &str) -> bool {
    workload.params().iter().any(|param| param.name == key)
}
