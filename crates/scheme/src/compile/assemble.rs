//! Laying instructions out: tidying their jumps, fusing their moves, and resolving their labels.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::bytecode::{
    Address, CLOSURE, Code, Constant, Effect, Instruction, Op, Origin, RETURN, Recipe, Register,
    live_registers,
};
use crate::primitives::Primitive;

/// Stands for an address until the code is finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(pub(super) u32);

#[derive(Default)]
pub(super) struct Assembler {
    code: Code,
    /// Each label's address. For those in `placed` it is still an index in `pending`.
    addresses: Vec<Address>,
    /// The procedure in hand, and its labels.
    pending: Vec<(Instruction, Origin)>,
    placed: Vec<Label>,
    /// The labels that other procedures may use.
    public: FxHashSet<u32>,
    constants: FxHashMap<Constant, u32>,
}

/// Whether `x` is a label in the same procedure.
fn goes_nearby(op: Op) -> bool {
    op == Op::Jump || matches!(op.effect(), Effect::Branch | Effect::Enter)
}

impl Assembler {
    pub(super) fn label(&mut self) -> Label {
        self.addresses.push(Address::MAX);
        Label(self.addresses.len() as u32 - 1)
    }

    /// The first of `count` labels that any procedure may use.
    pub(super) fn labels(&mut self, count: usize) -> Label {
        let first = Label(self.addresses.len() as u32);
        for _ in 0..count {
            let label = self.label();
            self.public.insert(label.0);
        }
        first
    }

    pub(super) fn place(&mut self, label: Label) {
        self.addresses[label.0 as usize] = self.pending.len() as Address;
        self.placed.push(label);
    }

    pub(super) fn push(&mut self, instruction: Instruction, origin: Origin) {
        self.pending.push((instruction, origin));
    }

    pub(super) fn constant(&mut self, constant: Constant) -> u32 {
        *self
            .constants
            .entry(constant)
            .or_insert_with(|| append(&mut self.code.constants, constant))
    }

    pub(super) fn primitive(&mut self, primitive: &'static Primitive) -> u32 {
        let known = self.code.primitives.iter().position(|&it| it == primitive);
        known.map_or_else(|| append(&mut self.code.primitives, primitive), |index| index as u32)
    }

    pub(super) fn recipe(&mut self, recipe: Recipe) -> u32 {
        append(&mut self.code.recipes, recipe)
    }

    fn index(&self, label: u32) -> usize {
        self.addresses[label as usize] as usize
    }

    /// Tidies the pending instructions, and adds them to the code.
    pub(super) fn end_procedure(&mut self, frame_size: Register) {
        self.thread_jumps();
        self.drop_unreachable();
        self.drop_idle_jumps();
        self.fuse_moves();
        let start = self.code.instructions.len() as Address;
        self.placed.drain(..).for_each(|label| self.addresses[label.0 as usize] += start);
        for (instruction, origin) in self.pending.drain(..) {
            self.code.instructions.push(instruction);
            self.code.origins.push(Origin { frame_size, ..origin });
        }
    }

    /// Sends each jump to a jump straight on. Only a loop goes backwards, so one pass does it.
    fn thread_jumps(&mut self) {
        for at in (0..self.pending.len()).rev() {
            let instruction = self.pending[at].0;
            if goes_nearby(instruction.op)
                && let (Instruction { op: Op::Jump, x, .. }, _) =
                    self.pending[self.index(instruction.x)]
            {
                self.pending[at].0.x = x;
            }
        }
    }

    fn drop_unreachable(&mut self) {
        let mut reached = vec![false; self.pending.len()];
        let own: FxHashSet<_> = self.placed.iter().map(|label| label.0).collect();
        let mut work: Vec<_> = own
            .iter()
            .filter(|it| self.public.contains(it))
            .map(|&it| self.index(it))
            .chain([0])
            .collect();
        while let Some(at) = work.pop() {
            if !std::mem::replace(&mut reached[at], true) {
                let Instruction { op, x, .. } = self.pending[at].0;
                work.extend(
                    (goes_nearby(op) || op == Op::Loop && own.contains(&x)).then(|| self.index(x)),
                );
                work.extend(
                    (!matches!(op.effect(), Effect::Jump | Effect::Leave)).then_some(at + 1),
                );
            }
        }
        self.keep(&reached);
        // Entering a loop is an ordinary jump, which may go nowhere.
        for at in 0..self.pending.len() {
            let Instruction { op, x, .. } = self.pending[at].0;
            if op == Op::Loop && own.contains(&x) && self.index(x) > at {
                self.pending[at].0.op = Op::Jump;
            }
        }
    }

    /// Drops jumps to the next instruction, and turns a branch over a jump into the opposite branch.
    fn drop_idle_jumps(&mut self) {
        let targets = self.targets();
        let mut kept = vec![true; self.pending.len()];
        for at in 0..self.pending.len() {
            let Instruction { op: Op::Jump, x, .. } = self.pending[at].0 else { continue };
            let before = self.pending[at.saturating_sub(1)].0;
            if self.index(x) == at + 1 {
                kept[at] = false;
            } else if before.op.effect() == Effect::Branch
                && self.index(before.x) == at + 1
                && !targets[at]
            {
                self.pending[at - 1].0 = Instruction { flag: before.flag ^ 1, x, ..before };
                kept[at] = false;
            }
        }
        self.keep(&kept);
    }

    /// Lets the instruction after a move do it, where that can.
    fn fuse_moves(&mut self) {
        let targets = self.targets();
        let mut kept = vec![true; self.pending.len()];
        for at in (1..self.pending.len()).rev() {
            let (Instruction { op: Op::Move, a: to, b: from, .. }, false) =
                (self.pending[at - 1].0, targets[at])
            else {
                continue;
            };
            let next = &mut self.pending[at].0;
            *next = match next.op {
                _ if !kept[at] => continue,
                Op::Move => Instruction::new(Op::MoveTwo, to, from, next.a, next.b.into()),
                Op::Loop if next.a == RETURN => Instruction { a: to, b: from, ..*next },
                Op::TailCall if to == CLOSURE => Instruction { a: from, ..*next },
                _ => continue,
            };
            kept[at - 1] = false;
        }
        self.keep(&kept);
    }

    /// Which pending instructions something other than the one before may go to.
    fn targets(&self) -> Vec<bool> {
        let used = self.pending.iter().filter(|(it, _)| goes_nearby(it.op) || it.op == Op::Loop);
        let used: FxHashSet<_> = used.map(|(it, _)| it.x).collect();
        let mut targets = vec![false; self.pending.len() + 1];
        for Label(label) in &self.placed {
            targets[self.index(*label)] |= used.contains(label) || self.public.contains(label);
        }
        targets
    }

    /// Drops the other instructions. Their labels move to the next that is kept.
    fn keep(&mut self, kept: &[bool]) {
        let mut before = vec![0];
        kept.iter().for_each(|&it| before.push(before[before.len() - 1] + Address::from(it)));
        for label in &self.placed {
            self.addresses[label.0 as usize] = before[self.index(label.0)];
        }
        let mut kept = kept.iter();
        self.pending.retain(|_| kept.next() == Some(&true));
    }

    pub(super) fn finish(self, start: Label, raise: Label) -> Code {
        let Assembler { mut code, addresses, .. } = self;
        let resolve = |label: &mut u32| *label = addresses[*label as usize];
        for instruction in &mut code.instructions {
            match instruction.op {
                Op::Closure => resolve(&mut code.recipes[instruction.x as usize].head),
                Op::Loop | Op::CallKnown | Op::CallClosure => resolve(&mut instruction.x),
                op if goes_nearby(op) => resolve(&mut instruction.x),
                _ => {}
            }
        }
        for constant in &mut code.constants {
            if let Constant::Procedure(entry) = constant {
                resolve(entry);
            }
        }
        (code.start, code.raise) = (addresses[start.0 as usize], addresses[raise.0 as usize]);
        code.live = live_registers(&code);
        code
    }
}

fn append<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}
