//! Collectors whose names say how they behave.

use gclab_compare::{
    ByteSize, Comparison, Experiment, Format, HeapSize, Mark, Outcome, Run, Sample, Study, Target,
};

/// Three repeats of `variants` in `heaps`, each a list with spaces.
pub fn experiment(variants: &str, heaps: &str) -> Experiment {
    let variants = variants.split(' ').map(|text| text.parse().unwrap()).collect();
    Experiment {
        heaps: heaps.split(' ').map(|text| text.parse::<HeapSize>().unwrap()).collect(),
        repeats: 3,
        shuffle_seed: 1,
        ..Experiment::new(vec![Target::new("toy")], variants)
    }
}

pub fn sample(wall_ms: f64, checksum: &str) -> Sample {
    Sample { wall_ms, cpu_ms: wall_ms, checksum: Some(checksum.into()), ..Sample::default() }
}

pub fn behave(run: &Run) -> Outcome {
    let (need, checksum) = match &*run.variant.collector {
        "tight" => (8, "good"),
        "copying" => (16, "good"),
        "lossy" => (2, "bad"),
        "leaky" => (5000, "good"),
        "picky" => return Err(Mark::Refused("no threads".into())),
        "broken" => return Err(Mark::Failed("a bad header".into())),
        "endless" => return Err(Mark::TimedOut),
        other => panic!("the model has no collector called {other}"),
    };
    if run.heap < ByteSize::mib(need) {
        Err(Mark::OutOfMemory)
    } else {
        Ok(sample(100.0, checksum))
    }
}

pub fn run_with(experiment: &Experiment, mut model: impl FnMut(&Run) -> Outcome) -> Comparison {
    experiment.run(&mut |run: &Run| Ok(model(run)), &mut |_| ())
}

pub fn study(experiment: &Experiment) -> Study {
    run_with(experiment, behave).studies.remove(0)
}

/// What each cell's mark says, or `ok`.
pub fn marks(study: &Study) -> Vec<String> {
    study.cells.iter().map(|cell| cell.mark.as_ref().map_or("ok".into(), Mark::to_string)).collect()
}

pub fn written(comparison: &Comparison, format: Format) -> String {
    let mut bytes = Vec::new();
    comparison.write(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}
