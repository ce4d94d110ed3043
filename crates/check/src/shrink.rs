//! Making a failing script as small as it can be.

use std::collections::HashMap;

use gclab::ByteSize;

use crate::script::{Operand, Place, Script, Settings, Shape, Step};
use crate::{Fault, FaultKind};

/// A count and not a time, so that the result is the same on any machine.
const MAX_ATTEMPTS: u32 = 1500;

struct Shrinker<R> {
    replay: R,
    script: Script,
    fault: Fault,
    attempts_left: u32,
}

/// The fault of the smallest script that can be made from `script` and still fails, with its text.
pub(crate) fn shrink(
    script: Script,
    fault: Fault,
    replay: impl Fn(&Script) -> Result<(), Fault>,
) -> Fault {
    if fault.kind == FaultKind::Limit {
        return fault;
    }
    // Each attempt that hangs costs seconds, and leaves a thread running.
    let attempts_left = if fault.kind == FaultKind::Hang { 0 } else { MAX_ATTEMPTS };
    let mut shrinker = Shrinker { replay, script: up_to(&script, &fault), fault, attempts_left };
    loop {
        let before = shrinker.script.clone();
        shrinker.simplify_settings();
        shrinker.remove_steps();
        shrinker.simplify_steps();
        if shrinker.script == before {
            break;
        }
    }
    if shrinker.fault.kind != FaultKind::Hang {
        shrinker.attempts_left = 1;
        shrinker.attempt(shrinker.script.settings(), alphabetical(shrinker.script.steps()));
    }
    Fault { script: Some(shrinker.script.to_string()), ..shrinker.fault }
}

/// The script without the steps after its fault.
fn up_to(script: &Script, fault: &Fault) -> Script {
    let steps = script.steps().iter().enumerate();
    let steps =
        steps.take_while(|&(index, _)| fault.line.is_none() || script.line(index) <= fault.line);
    Script::new(script.settings(), steps.map(|(_, step)| step.clone()))
}

impl<R: Fn(&Script) -> Result<(), Fault>> Shrinker<R> {
    /// Adopts these settings and steps if they fail too.
    fn attempt(&mut self, settings: Settings, steps: Vec<Step>) -> bool {
        if self.attempts_left == 0 {
            return false;
        }
        let script = Script::new(settings, steps);
        if script == self.script {
            return false;
        }
        self.attempts_left -= 1;
        match (self.replay)(&script) {
            Err(fault) if fault.kind == FaultKind::Hang => self.attempts_left = 0,
            Err(fault) if !matches!(fault.kind, FaultKind::Impossible | FaultKind::Limit) => {
                (self.script, self.fault) = (up_to(&script, &fault), fault);
                return true;
            }
            _ => {}
        }
        false
    }

    fn simplify_settings(&mut self) {
        let simplifications: [fn(Settings) -> Settings; 4] = [
            |settings| Settings { verify: true, ..settings },
            |settings| Settings { workers: 1, ..settings },
            |settings| Settings { stress: None, ..settings },
            |settings| Settings { heap: Settings::DEFAULT.heap, ..settings },
        ];
        for simplify in simplifications {
            self.attempt(simplify(self.script.settings()), self.script.steps().to_vec());
        }
    }

    /// Removes runs of steps, from half of the script down to one step.
    fn remove_steps(&mut self) {
        let half = self.script.steps().len().div_ceil(2);
        for len in std::iter::successors(Some(half), |&len| (len > 1).then(|| len.div_ceil(2))) {
            let mut start = 0;
            while start < self.script.steps().len() {
                let mut steps = self.script.steps().to_vec();
                steps.drain(start..steps.len().min(start + len));
                if !self.attempt(self.script.settings(), steps) {
                    start += len;
                }
            }
        }
    }

    fn simplify_steps(&mut self) {
        let mut index = 0;
        while let Some(step) = self.script.steps().get(index) {
            let simplified = simpler(step).into_iter().any(|simpler| {
                let mut steps = self.script.steps().to_vec();
                steps[index] = simpler;
                self.attempt(self.script.settings(), steps)
            });
            index += usize::from(!simplified);
        }
    }
}

/// The steps that are like `step` but simpler, simplest first.
fn simpler(step: &Step) -> Vec<Step> {
    const PLAIN: Shape = Shape::Record(Operand::Nil, Operand::Nil);
    let smaller = |number: usize| [0, 1, number / 2].into_iter().filter(move |&it| it < number);
    let mut steps: Vec<_> = match step {
        Step::New(name, shape) => {
            let shapes: Vec<_> = match shape {
                Shape::Record(..) => return without_operands(step),
                Shape::Array(len, fill) => {
                    smaller(*len).map(|len| Shape::Array(len, fill.clone())).collect()
                }
                Shape::Bytes(len) => smaller(*len).map(Shape::Bytes).collect(),
                Shape::Numbers(len) => smaller(*len).map(Shape::Numbers).collect(),
                Shape::Weak(_) => Vec::new(),
                Shape::Ephemeron(key, _) => vec![Shape::Weak(key.clone())],
            };
            [PLAIN].into_iter().chain(shapes).map(|shape| Step::New(name.clone(), shape)).collect()
        }
        Step::Link(Place::Element(name, index), value) => {
            let places = smaller(*index).map(|index| Place::Element(name.clone(), index));
            places.map(|place| Step::Link(place, value.clone())).collect()
        }
        Step::Garbage(size) => {
            let half = (size.bytes() >= 2048).then(|| ByteSize::kib(size.bytes() / 2048));
            [Step::Collect, Step::CollectYoung].into_iter().chain(half.map(Step::Garbage)).collect()
        }
        Step::CollectYoung | Step::CollectStep => vec![Step::Collect],
        _ => Vec::new(),
    };
    steps.extend(without_operands(step));
    steps
}

/// The step with nil for each of its values in turn.
fn without_operands(step: &Step) -> Vec<Step> {
    let with_nil = |index| {
        let mut step = step.clone();
        *step.operands_mut().into_iter().nth(index)? = Operand::Nil;
        Some(step)
    };
    (0..).map_while(with_nil).filter(|simpler| simpler != step).collect()
}

/// The steps with their objects called A, B, C and so on, which stand out in a sentence.
fn alphabetical(steps: &[Step]) -> Vec<Step> {
    let mut names = HashMap::new();
    let mut rename = |old: &String| {
        let (letter, round) = (char::from(b'A' + (names.len() % 26) as u8), names.len() / 26);
        let new = if round == 0 { letter.to_string() } else { format!("{letter}{round}") };
        names.entry(old.clone()).or_insert(new).clone()
    };
    steps.iter().map(|step| step.renamed(&mut rename)).collect()
}
