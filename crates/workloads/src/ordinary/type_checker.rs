//! Infers polymorphic types by unification, as an editor does while definitions are rewritten.

use gclab::{ByteSize, Gc, IdentityMap, Map, Mutator, Nil, OutOfMemory, Scope, Text};

use super::Made;
use crate::{Body, Checksum, Random, Workload};

pub(crate) const WORKLOAD: Workload = Workload {
    name: "type-checker",
    summary: "syntax trees, and types that are unified",
    size_means: "definitions in the program",
    sizes: 1..=10_000_000,
    default_size: 10_000,
    small_size: 10,
    benchmark_heap: ByteSize::mib(36),
    program: Body::Plain(run),
};

/// A definition with a larger type is left untyped, or types would grow with each use.
const LARGEST_TYPE: u32 = 40;

gclab::record! {
    enum Expression {
        Literal(u32),
        Name(Text),
        Lambda { parameter: Text, body: Expression },
        Call { function: Expression, argument: Expression },
        Tuple(Expression, Expression),
    }

    enum Type {
        Int,
        /// A function from `left` to `right`, or a tuple of them.
        Compound { is_function: bool, left: Type, right: Type },
        Variable(Binding),
    }

    /// A variant cannot change, so a variable's state is an object of its own.
    struct Binding { bound: Option<Type> }
    struct Locals { name: Text, ty: Type, outer: Option<Locals> }
    /// Every variable of the type is quantified.
    struct Definition { body: Expression, ty: Type }
}

fn global_name<'s>(s: &'s Scope, size: u32, random: &mut Random) -> Made<'s, Text> {
    Text::new_in(s, &format!("f{}", random.below(size)))
}

fn random_expression<'s>(
    s: &'s Scope,
    depth: u32,
    locals: u32,
    size: u32,
    random: &mut Random,
) -> Made<'s, Expression> {
    match if depth == 0 { random.below(4) } else { 2 + random.below(10) } {
        0 => Expression::literal_in(s, random.draw() % 100),
        1..=2 if locals > 0 => {
            Expression::name_in(s, Text::new_in(s, &format!("x{}", random.below(locals)))?)
        }
        1..=3 => Expression::name_in(s, global_name(s, size, random)?),
        4..=6 => {
            let parameter = Text::new_in(s, &format!("x{locals}"))?;
            let body = random_expression(s, depth - 1, locals + 1, size, random)?;
            Expression::lambda_in(s, parameter, body)
        }
        kind => {
            let left = random_expression(s, depth - 1, locals, size, random)?;
            let right = random_expression(s, depth - 1, locals, size, random)?;
            match kind {
                7..=9 => Expression::call_in(s, left, right),
                _ => Expression::tuple_in(s, left, right),
            }
        }
    }
}

fn new_variable(s: &Scope) -> Made<'_, Type> {
    Type::variable_in(s, Binding::new_in(s, Nil)?)
}

fn resolve(mut ty: Gc<'_, Type>) -> Gc<'_, Type> {
    while let Type::Variable(binding) = ty.get()
        && let Some(bound) = binding.bound()
    {
        ty = bound;
    }
    ty
}

fn occurs<'s>(variable: Gc<'s, Type>, ty: Gc<'s, Type>) -> bool {
    let ty = resolve(ty);
    match ty.get() {
        Type::Compound { left, right, .. } => occurs(variable, left) || occurs(variable, right),
        _ => ty == variable,
    }
}

fn size_of(ty: Gc<Type>) -> u32 {
    match resolve(ty).get() {
        Type::Compound { left, right, .. } => 1 + size_of(left) + size_of(right),
        _ => 1,
    }
}

/// A copy with fresh variables, and without the bound ones.
fn instantiate<'s>(
    s: &'s Scope,
    ty: Gc<'s, Type>,
    fresh: Gc<'s, IdentityMap<Type, Type>>,
) -> Made<'s, Type> {
    let ty = resolve(ty);
    match ty.get() {
        Type::Int => Ok(ty),
        Type::Variable(_) => {
            if let Some(copy) = fresh.get(ty) {
                return Ok(copy);
            }
            let copy = new_variable(s)?;
            fresh.insert(s, ty, copy)?;
            Ok(copy)
        }
        Type::Compound { is_function, left, right } => {
            let (left, right) = (instantiate(s, left, fresh)?, instantiate(s, right, fresh)?);
            Type::compound_in(s, is_function, left, right)
        }
    }
}

struct Checker<'s> {
    definitions: Gc<'s, Map<Text, Definition>>,
    integer: Gc<'s, Type>,
    errors: u32,
}

impl<'s> Checker<'s> {
    /// Counts a mismatch and goes on, so that one check finds all the errors.
    fn unify(&mut self, a: Gc<'s, Type>, b: Gc<'s, Type>) {
        let (a, b) = (resolve(a), resolve(b));
        match (a.get(), b.get()) {
            _ if a == b => {}
            (Type::Variable(_), _) if occurs(a, b) => self.errors += 1,
            (Type::Variable(binding), _) => binding.set_bound(b),
            (_, Type::Variable(_)) => self.unify(b, a),
            (
                Type::Compound { is_function, left, right },
                Type::Compound { is_function: other_is, left: other_left, right: other_right },
            ) if is_function == other_is => {
                self.unify(left, other_left);
                self.unify(right, other_right);
            }
            _ => self.errors += 1,
        }
    }

    fn look_up(
        &self,
        s: &'s Scope,
        name: Gc<'s, Text>,
        locals: Option<Gc<'s, Locals>>,
    ) -> Made<'s, Type> {
        let mut locals = std::iter::successors(locals, |local| local.outer());
        if let Some(local) = locals.find(|local| local.name().equals(name)) {
            return Ok(local.ty());
        }
        match self.definitions.get(name) {
            Some(definition) => instantiate(s, definition.ty(), IdentityMap::new_in(s)?),
            None => new_variable(s),
        }
    }

    fn infer(
        &mut self,
        s: &'s Scope,
        expression: Gc<'s, Expression>,
        locals: Option<Gc<'s, Locals>>,
    ) -> Made<'s, Type> {
        match expression.get() {
            Expression::Literal(_) => Ok(self.integer),
            Expression::Name(name) => self.look_up(s, name, locals),
            Expression::Lambda { parameter, body } => {
                let from = new_variable(s)?;
                let to = self.infer(s, body, Some(Locals::new_in(s, parameter, from, locals)?))?;
                Type::compound_in(s, true, from, to)
            }
            Expression::Call { function, argument } => {
                let function = self.infer(s, function, locals)?;
                let (argument, result) = (self.infer(s, argument, locals)?, new_variable(s)?);
                self.unify(function, Type::compound_in(s, true, argument, result)?);
                Ok(result)
            }
            Expression::Tuple(first, second) => {
                let first = self.infer(s, first, locals)?;
                Type::compound_in(s, false, first, self.infer(s, second, locals)?)
            }
        }
    }

    fn define(
        &mut self,
        s: &'s Scope,
        name: Gc<'s, Text>,
        body: Gc<'s, Expression>,
        sum: &mut Checksum,
    ) -> Result<(), OutOfMemory> {
        let ty = self.infer(s, body, None)?;
        let size = size_of(ty);
        sum.fold(size);
        sum.fold(self.errors);
        let general = match size {
            ..=LARGEST_TYPE => instantiate(s, ty, IdentityMap::new_in(s)?)?,
            _ => new_variable(s)?,
        };
        self.definitions.insert(s, name, Definition::new_in(s, body, general)?)?;
        Ok(())
    }
}

fn run(m: &mut Mutator, size: u32, mut random: Random) -> Result<Checksum, OutOfMemory> {
    let mut sum = Checksum::default();
    let definitions = Map::<Text, Definition>::new_in(m.scope()?)?.root();
    let integer = Type::int(m)?.root();
    for step in 0..12 * size {
        let s = m.scope()?;
        let mut checker =
            Checker { definitions: definitions.get(s), integer: integer.get(s), errors: 0 };
        let name = global_name(s, size, &mut random)?;
        // One step in four is an edit. The others check a definition against the newest types.
        let body = match checker.definitions.get(name) {
            Some(old) if step % 4 != 0 => old.body(),
            _ => random_expression(s, 7, 0, size, &mut random)?,
        };
        checker.define(s, name, body, &mut sum)?;
    }
    Ok(sum)
}
