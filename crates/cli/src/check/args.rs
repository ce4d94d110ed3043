//! The options of `gclab check`. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use gclab::Feature;
use gclab_check::Kit;

use crate::args::{number_in, setting};

#[derive(Debug, clap::Args)]
pub(crate) struct CheckArgs {
    /// A collector from `gclab list`; repeat it for several [default: all]
    #[arg(long, value_name = "NAME")]
    pub(super) collector: Vec<String>,

    /// Set one of the collector's options, from `gclab list`
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub(super) set: Vec<(String, String)>,

    /// The seed of the random programs
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| number_in(text, &(0..=u64::MAX)))]
    pub(super) seed: u64,

    /// Run only these checks, as in roots,cycles
    #[arg(long, value_name = "CHECKS", value_delimiter = ',')]
    pub(super) only: Vec<String>,

    /// Fail, and do not skip, the checks that need these features, as in cycles,threads
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', value_parser = feature)]
    pub(super) require: Vec<Feature>,

    /// Write a line of JSON for each check; - is standard output
    #[arg(long, value_name = "FILE")]
    pub(super) json: Option<PathBuf>,

    /// Run this script instead of the checks
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "only", "require", "json"])]
    pub(super) script: Option<PathBuf>,

    /// How long one step of a script may take; a scenario may take 24 times as long
    #[arg(long, value_name = "SECONDS", default_value_t = Kit::TIMEOUT.as_secs())]
    #[arg(value_parser = |text: &str| number_in(text, &(1..=86_400u64)))]
    pub(super) timeout: u64,

    /// Run the checks in this process, for the one that started it
    #[arg(long, hide = true)]
    pub(super) child: bool,
}

/// A feature's name as one word.
pub(super) fn feature_name(feature: Feature) -> String {
    feature.to_string().replace(' ', "-")
}

fn feature(text: &str) -> Result<Feature, String> {
    let names: Vec<_> = Feature::ALL.iter().copied().map(feature_name).collect();
    let index = names.iter().position(|name| *name == text.trim().replace(' ', "-"));
    index
        .map(|index| Feature::ALL[index])
        .ok_or_else(|| format!("it must be one of {}", names.join(", ")))
}
