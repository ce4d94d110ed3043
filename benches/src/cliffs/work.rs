//! How much work a point gets, so that every point takes about as long.
//!
//! The time comes from a model and not from a trial run. So a point is the same program on every
//! machine, and before and after a change to a collector.

use std::ops::RangeInclusive;

use gclab::ByteSize;
use gclab_workloads::Params;

/// The processor time that the best collector is meant to take. All times are in nanoseconds.
const TARGET: f64 = 230e6;
/// The steady state gets at least this, however long the set-up takes.
const LEAST_STEADY: f64 = 100e6;

const PER_BYTE: f64 = 0.07;
const PER_OBJECT: f64 = 18.0;
const PER_SURVIVOR: f64 = 55.0;
/// What a survivor adds if it dies alone and at random, which misses the cache.
const PER_RANDOM_DEATH: f64 = 90.0;
const PER_SURVIVING_BYTE: f64 = 0.15;
const PER_STORE: f64 = 45.0;
const PER_WEAK_OBJECT: f64 = 120.0;
const PER_FINALIZATION: f64 = 300.0;
const SET_UP_PER_BYTE: f64 = 1.3;
const SET_UP_PER_SURVIVOR: f64 = 20.0;
const SET_UP_PER_ROOT: f64 = 35.0;

const NODE_BYTES: f64 = 24.0;
const MIB: f64 = ByteSize::mib(1).bytes() as f64;

/// The `--size` for `params`, in a run that has about so many phases.
pub fn size(params: &Params, phases: f64) -> u32 {
    let live = params.size("live").bytes() as f64;
    let roots = ["stack-depth", "roots", "shared-roots"].map(|key| f64::from(params.count(key)));
    let per_live_byte = SET_UP_PER_BYTE
        + (SET_UP_PER_SURVIVOR + weak_cost(params)) * survivors_per_byte(params, 1.0);
    let mut set_up = live * per_live_byte + SET_UP_PER_ROOT * roots.iter().sum::<f64>();
    let mut per_byte = steady_cost(params, 1.0);
    if phases > 1.0 {
        per_byte = per_byte.midpoint(steady_cost(params, params.number("phase-growth")));
        // Each return to the first phase repeats a part of the set-up.
        set_up *= 1.0 + (1.0 - params.number("phase-live")) * (phases / 2.0 - 1.0).min(2.0);
    }
    ((TARGET - set_up).max(LEAST_STEADY) / per_byte / MIB).ceil() as u32
}

/// The time for each byte of the steady state, with objects of `growth` times their size.
fn steady_cost(params: &Params, growth: f64) -> f64 {
    let (survival, stores) = (params.number("survival"), params.number("stores") / 1024.0);
    let temporaries = (1.0 - survival) * objects_per_byte(params, growth);
    let survivors = survival * survivors_per_byte(params, growth);
    let dies_at_random = params.text("shape") == "table" && params.text("lifetime") == "random";
    let per_survivor = PER_SURVIVOR + if dies_at_random { PER_RANDOM_DEATH } else { 0.0 };
    PER_BYTE
        + PER_SURVIVING_BYTE * survival
        + PER_OBJECT * temporaries
        + per_survivor * survivors
        + weak_cost(params) * (temporaries + survivors)
        + PER_STORE * stores
}

/// The mean time that the weak tables add to an object.
fn weak_cost(params: &Params) -> f64 {
    PER_WEAK_OBJECT * params.number("weak") + PER_FINALIZATION * params.number("finalizable")
}

fn objects_per_byte(params: &Params, growth: f64) -> f64 {
    let [usual, large] =
        ["object-size", "large-size"].map(|key| mean_size(params.size_range(key), growth));
    let share = params.number("large-share");
    (1.0 - share) / usual + share / large
}

fn survivors_per_byte(params: &Params, growth: f64) -> f64 {
    let array = match params.text("survivor-size") {
        "same" => objects_per_byte(params, growth).recip(),
        _ => mean_size(params.size_range("survivor-size"), growth),
    };
    (NODE_BYTES + if array > NODE_BYTES { array } else { 0.0 }).recip()
}

/// The mean size of objects that are log-uniform by bytes.
fn mean_size(sizes: RangeInclusive<ByteSize>, growth: f64) -> f64 {
    let [least, most] =
        [sizes.start(), sizes.end()].map(|size| (size.bytes() as f64 * growth).max(16.0));
    if least == most { least } else { (most / least).ln() / (least.recip() - most.recip()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_with_more_to_do_for_each_byte_gets_fewer_bytes() {
        let usual = gclab_workloads::SYNTHETIC.default_params();
        for (key, value) in [
            ("object-size", "16"),
            ("survival", "0.5"),
            ("stores", "50"),
            ("weak", "0.5"),
            ("finalizable", "0.5"),
            ("live", "128M"),
        ] {
            let mut params = usual.clone();
            params.set(key, value).unwrap();
            assert!(size(&params, 1.0) < size(&usual, 1.0), "{key}");
        }
    }
}
