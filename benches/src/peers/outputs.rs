//! The files that a comparison writes. None is created or changed until all has been measured.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::headline::{self, Speed};
use super::results::Results;

/// It is raised whenever a key of the JSON is removed or changes its meaning.
const FORMAT_VERSION: u32 = 2;

/// Fails if `path` cannot be written, so that a bad path need not wait for the end of a long run.
pub fn check_writable(path: &Path) -> Result<()> {
    let directory = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let opened = match File::options().append(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            tempfile::tempfile_in(directory.unwrap_or(Path::new(".")))
        }
        opened => opened,
    };
    named(path, opened.map(drop))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    named(path, fs::write(path, text))
}

fn named(path: &Path, result: io::Result<()>) -> Result<()> {
    result.with_context(|| format!("cannot write {}", path.display()))
}

pub fn json(results: &Results) -> Result<String> {
    #[derive(Serialize)]
    struct Document<'r> {
        format_version: u32,
        headline: Vec<Speed>,
        #[serde(flatten)]
        results: &'r Results,
    }
    let headline = headline::speeds(results);
    let document = Document { format_version: FORMAT_VERSION, headline, results };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checking_a_path_neither_creates_nor_empties_a_file() {
        let directory = tempfile::tempdir().unwrap();
        let [earlier, new, bad] = ["earlier", "new", "no/such"].map(|it| directory.path().join(it));
        write(&earlier, "results").unwrap();
        assert!(check_writable(&earlier).is_ok() && check_writable(&new).is_ok());
        assert!(check_writable(&bad).is_err() && check_writable(directory.path()).is_err());
        assert_eq!(fs::read_to_string(earlier).unwrap(), "results");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}
