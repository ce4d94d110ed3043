//! Drawing points from the parameters of `synthetic`.

use std::collections::BTreeMap;

use fastrand::Rng;
use gclab::ByteSize;
use gclab_workloads::{Params, SYNTHETIC};
use serde::Serialize;

use super::work;

const KIB: f64 = 1024.0;
const MIB: f64 = 1024.0 * KIB;

/// A program: a workload with its size, its seed and the parameters that are set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    pub workload: &'static str,
    pub size: u32,
    pub seed: u64,
    pub params: BTreeMap<&'static str, String>,
}

impl Point {
    /// The point with this number. It does not depend on which other points are drawn.
    pub fn draw(seed: u64, number: u32) -> Point {
        let random = Rng::with_seed(Rng::with_seed(seed).u64(..) ^ u64::from(number)).fork();
        let mut draw = Draw { random, params: SYNTHETIC.default_params() };
        draw.sizes();
        draw.survivors();
        draw.roots_and_weak_objects();
        let size = draw.phases_and_work();
        let params = draw.params.given().map(|(key, value)| (key, value.to_owned())).collect();
        Point { workload: SYNTHETIC.name, size, seed, params }
    }

    /// The `--param` options that it takes.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        self.params.iter().flat_map(|(key, value)| ["--param".to_owned(), format!("{key}={value}")])
    }

    /// The command line that repeats it.
    pub fn command(&self, collector: &str) -> String {
        let Point { workload, size, seed, .. } = self;
        let run =
            format!("gclab run {workload} --collector {collector} --size {size} --seed {seed}");
        self.arguments().fold(run, |line, word| line + " " + &word)
    }
}

/// Most parameters keep their defaults in any one point, so that a cliff has few suspects.
struct Draw {
    random: Rng,
    params: Params,
}

impl Draw {
    fn sizes(&mut self) {
        self.set_size("live", MIB, 128.0 * MIB);
        let (least, most) = match self.random.u8(..100) {
            0..50 => self.range(16.0, 64.0, 16.0),
            50..75 => (16.0, self.log_uniform(KIB, MIB)),
            75..96 => self.range(128.0, 128.0 * KIB, 4.0),
            _ => self.range(128.0 * KIB, 2.0 * MIB, 2.0),
        };
        self.set_range("object-size", (least, most));
        if self.chance(0.25) {
            self.set_number("large-share", 0.005, 0.5);
            let sizes = self.range(8.0 * KIB, MIB, 4.0);
            self.set_range("large-size", sizes);
        }
        if self.chance(0.4) {
            self.set_choice("references", &["0", "0.75", "1"]);
        }
    }

    fn survivors(&mut self) {
        match self.random.u8(..10) {
            0..7 => self.set_number("survival", 0.01, 0.3),
            7..9 => self.set_number("survival", 0.0005, 0.01),
            _ => self.set_number("survival", 0.3, 1.0),
        }
        if self.chance(0.25) {
            let sizes =
                if self.chance(0.5) { (16.0, 16.0) } else { self.range(32.0, 64.0 * KIB, 4.0) };
            self.set_range("survivor-size", sizes);
        }
        if self.chance(0.3) {
            self.set_size("cluster", 4.0 * KIB, 4.0 * MIB);
        }
        self.set_choice("lifetime", &["fifo", "random", "long-tailed"]);
        self.set_choice("shape", &["table", "table", "list", "tree", "graph"]);
        if self.params.text("shape") == "table" {
            if self.chance(0.4) {
                self.set_size("segment-size", 256.0, 16.0 * MIB);
            }
        } else if self.chance(0.6) {
            self.set_size("structure-size", 256.0, 16.0 * MIB);
        }
        if self.chance(0.4) {
            self.set_number("stores", 0.05, 100.0);
        }
    }

    fn roots_and_weak_objects(&mut self) {
        for (key, chance, most) in
            [("stack-depth", 0.15, 4e6), ("roots", 0.1, 1e6), ("shared-roots", 0.1, 3e5)]
        {
            if self.chance(chance) {
                let count = two_digits(self.log_uniform(1000.0, most));
                self.set(key, &count);
            }
        }
        if self.chance(0.15) {
            self.set_number("weak", 0.001, 0.5);
            self.set_choice("weak-kind", &["reference", "ephemeron", "hash", "owned", "mixed"]);
        }
        if self.chance(0.12) {
            self.set_number("finalizable", 0.001, 0.5);
        }
    }

    /// Gives the size. It comes last, since it depends on the rest and a phase is a part of it.
    fn phases_and_work(&mut self) -> u32 {
        let has_phases = self.chance(0.25);
        if has_phases {
            self.set_number("phase-live", 0.01, 1.0);
            self.set_choice("phase-growth", &["0.1", "1", "2", "4", "16", "64"]);
        }
        let phases = if has_phases { self.log_uniform(2.0, 16.0) } else { 1.0 };
        let size = work::size(&self.params, phases);
        if has_phases {
            self.set("phase-length", &size_text(f64::from(size) * MIB / phases));
        }
        size
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.random.f64() < chance
    }

    fn log_uniform(&mut self, least: f64, most: f64) -> f64 {
        least * (most / least).powf(self.random.f64())
    }

    /// A range that starts between `least` and `most`. It is one size, or ends at up to `width`
    /// times its start.
    fn range(&mut self, least: f64, most: f64, width: f64) -> (f64, f64) {
        let start = self.log_uniform(least, most);
        (start, if self.chance(0.3) { start } else { start * self.log_uniform(1.0, width) })
    }

    fn set(&mut self, key: &str, value: &str) {
        self.params.set(key, value).expect("every draw is within the parameter's limits");
    }

    fn set_choice(&mut self, key: &str, choices: &[&str]) {
        let choice = choices[usize::from(self.random.u8(..choices.len() as u8))];
        self.set(key, choice);
    }

    fn set_number(&mut self, key: &str, least: f64, most: f64) {
        let number = two_digits(self.log_uniform(least, most));
        self.set(key, &number);
    }

    fn set_size(&mut self, key: &str, least: f64, most: f64) {
        let size = size_text(self.log_uniform(least, most));
        self.set(key, &size);
    }

    fn set_range(&mut self, key: &str, (least, most): (f64, f64)) {
        let [least, most] = [least, most].map(size_text);
        self.set(key, &if least == most { least } else { format!("{least}..{most}") });
    }
}

/// A positive number, rounded to two significant digits so that a command is easy to read.
fn two_digits(number: f64) -> String {
    format!("{number:.1e}").parse::<f64>().expect("a number reads back").to_string()
}

/// A size, rounded down to a whole number of the largest unit that it has eight of.
fn size_text(bytes: f64) -> String {
    match bytes as u64 {
        bytes if bytes < ByteSize::kib(8).bytes() => bytes.to_string(),
        bytes if bytes < ByteSize::mib(8).bytes() => format!("{}K", bytes >> 10),
        bytes => format!("{}M", bytes >> 20),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_depends_on_its_seed_and_its_number_alone() {
        assert_eq!(Point::draw(3, 7), Point::draw(3, 7));
        let first: Vec<_> = (1..=50).map(|number| Point::draw(1, number).params).collect();
        assert!((1..=50).all(|number| !first.contains(&Point::draw(2, number).params)));
        assert!(first.array_windows().all(|[a, b]| a != b));
    }

    #[test]
    fn every_parameter_is_drawn_but_most_keep_their_defaults_in_one_point() {
        let points: Vec<_> = (1..=2000).map(|number| Point::draw(1, number)).collect();
        for param in SYNTHETIC.params() {
            let count = points.iter().filter(|it| it.params.contains_key(param.name)).count();
            assert!(count > 100, "{} is in {count} points", param.name);
        }
        let set: usize = points.iter().map(|point| point.params.len()).sum();
        assert!(set < points.len() * SYNTHETIC.params().len() / 2);
        assert!(points.iter().all(|point| SYNTHETIC.sizes.contains(&(10 * point.size))));
    }

    #[test]
    fn the_command_has_all_that_sets_the_program() {
        let params = [("live", "2M".to_owned()), ("shape", "list".to_owned())].into();
        assert_eq!(
            Point { workload: "synthetic", size: 40, seed: 9, params }.command("immix"),
            "gclab run synthetic --collector immix --size 40 --seed 9 \
             --param live=2M --param shape=list"
        );
    }
}
