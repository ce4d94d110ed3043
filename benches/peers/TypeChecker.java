import java.util.HashMap;

/** Infers polymorphic types by unification, as an editor does while definitions are rewritten. */
final class TypeChecker {
    /** A definition with a larger type is left untyped, or types would grow with each use. */
    static final int LARGEST_TYPE = 40;

    sealed interface Expression {}
    record Literal(int value) implements Expression {}
    record Name(String name) implements Expression {}
    record Lambda(String parameter, Expression body) implements Expression {}
    record Call(Expression function, Expression argument) implements Expression {}
    record Tuple(Expression first, Expression second) implements Expression {}

    sealed interface Type {}
    record Int() implements Type {}
    /** A function from `left` to `right`, or a tuple of them. */
    record Compound(boolean isFunction, Type left, Type right) implements Type {}
    static final class Variable implements Type {
        Type bound;
    }

    record Locals(String name, Type type, Locals outer) {}
    /** Every variable of the type is quantified. */
    record Definition(Expression body, Type type) {}

    final HashMap<String, Definition> definitions = new HashMap<>();
    final Type integer = new Int();
    int errors;

    static String globalName(int size) { return "f" + Workloads.below(size); }

    static Expression randomExpression(int depth, int locals, int size) {
        int kind = depth == 0 ? Workloads.below(4) : 2 + Workloads.below(10);
        if (kind == 0) return new Literal(Workloads.below(100));
        if (kind <= 2 && locals > 0) return new Name("x" + Workloads.below(locals));
        if (kind <= 3) return new Name(globalName(size));
        if (kind <= 6) return new Lambda("x" + locals, randomExpression(depth - 1, locals + 1, size));
        Expression left = randomExpression(depth - 1, locals, size), right = randomExpression(depth - 1, locals, size);
        return kind <= 9 ? new Call(left, right) : new Tuple(left, right);
    }

    static Type resolve(Type type) {
        while (type instanceof Variable variable && variable.bound != null) type = variable.bound;
        return type;
    }

    static boolean occurs(Variable variable, Type type) {
        type = resolve(type);
        if (type instanceof Compound compound)
            return occurs(variable, compound.left) || occurs(variable, compound.right);
        return type == variable;
    }

    static int sizeOf(Type type) {
        return resolve(type) instanceof Compound compound ? 1 + sizeOf(compound.left) + sizeOf(compound.right) : 1;
    }

    /** A copy with fresh variables, and without the bound ones. */
    static Type instantiate(Type type, HashMap<Variable, Type> fresh) {
        type = resolve(type);
        if (type instanceof Variable variable) return fresh.computeIfAbsent(variable, key -> new Variable());
        if (!(type instanceof Compound compound)) return type;
        Type left = instantiate(compound.left, fresh), right = instantiate(compound.right, fresh);
        return new Compound(compound.isFunction, left, right);
    }

    /** Counts a mismatch and goes on, so that one check finds all the errors. */
    void unify(Type a, Type b) {
        a = resolve(a);
        b = resolve(b);
        if (a == b) return;
        if (a instanceof Variable variable) {
            if (occurs(variable, b)) errors++;
            else variable.bound = b;
        } else if (b instanceof Variable) {
            unify(b, a);
        } else if (a instanceof Compound x && b instanceof Compound y && x.isFunction == y.isFunction) {
            unify(x.left, y.left);
            unify(x.right, y.right);
        } else {
            errors++;
        }
    }

    Type lookUp(String name, Locals locals) {
        for (; locals != null; locals = locals.outer) if (locals.name.equals(name)) return locals.type;
        Definition definition = definitions.get(name);
        return definition == null ? new Variable() : instantiate(definition.type, new HashMap<>());
    }

    Type infer(Expression expression, Locals locals) {
        if (expression instanceof Name name) return lookUp(name.name, locals);
        if (expression instanceof Lambda lambda) {
            Type parameter = new Variable();
            Type result = infer(lambda.body, new Locals(lambda.parameter, parameter, locals));
            return new Compound(true, parameter, result);
        }
        if (expression instanceof Call call) {
            Type function = infer(call.function, locals), argument = infer(call.argument, locals);
            Type result = new Variable();
            unify(function, new Compound(true, argument, result));
            return result;
        }
        if (expression instanceof Tuple tuple) {
            Type first = infer(tuple.first, locals), second = infer(tuple.second, locals);
            return new Compound(false, first, second);
        }
        return integer;
    }

    void define(String name, Expression body) {
        errors = 0;
        Type type = infer(body, null);
        int size = sizeOf(type);
        Workloads.fold(size);
        Workloads.fold(errors);
        Type general = size > LARGEST_TYPE ? new Variable() : instantiate(type, new HashMap<>());
        definitions.put(name, new Definition(body, general));
    }

    static void run(int size) {
        TypeChecker checker = new TypeChecker();
        for (int step = 0; step < 12 * size; step++) {
            String name = globalName(size);
            Definition old = checker.definitions.get(name);
            // One step in four is an edit. The others check a definition again, against the newest types.
            boolean isEdit = old == null || step % 4 == 0;
            checker.define(name, isEdit ? randomExpression(7, 0, size) : old.body);
        }
        LiveData.measure(checker);
    }
}
