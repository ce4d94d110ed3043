//! `gclab list`.

use gclab::{CollectorOption, Feature};
use gclab_workloads::Param;

use crate::Catalog;

/// A line on each workload and each collector, and on each of their parameters and options.
pub(crate) fn text(catalog: &Catalog) -> String {
    let workload_names = catalog.workloads.iter().map(|workload| workload.name);
    let collector_names = catalog.collectors.iter().map(|collector| collector.name);
    let name_width = widest(workload_names.chain(collector_names));
    let summary_width = widest(catalog.workloads.iter().map(|workload| workload.summary));

    let mut text = format!("{:1$}  Default --size\n", "Workloads", name_width + summary_width + 4);
    for workload in &catalog.workloads {
        text += &format!(
            "  {:name_width$}  {:summary_width$}  {} ({})\n",
            workload.name, workload.summary, workload.default_size, workload.size_means
        );
        for Param { name, default, summary, .. } in workload.params() {
            text += &format!("  {:name_width$}    --param {name}={default}: {summary}\n", "");
        }
    }
    text += "\nCollectors\n";
    for collector in &catalog.collectors {
        let mark = if collector.name == catalog.default_collector.name { " (default)" } else { "" };
        text += &format!("  {:name_width$}  {}{mark}\n", collector.name, collector.summary);
        for CollectorOption { name, default, summary } in collector.all_options() {
            text += &format!("  {:name_width$}    --set {name}={default}: {summary}\n", "");
        }
        let lacking = Feature::COMPLETE.iter().filter(|&&it| !collector.supports(it));
        let lacking: Vec<_> = lacking.map(Feature::to_string).collect();
        if !lacking.is_empty() {
            text += &format!("  {:name_width$}    without {}\n", "", lacking.join(", "));
        }
    }
    text
}

fn widest<'a>(cells: impl Iterator<Item = &'a str>) -> usize {
    cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
}
