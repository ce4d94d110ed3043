import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** A tree-walking interpreter for a small functional language, whose scripts answer messages. */
final class Interpreter {
    /** Every `let` is recursive, functions are curried, and 0 is both false and the empty list. */
    static final String SCRIPT = """
        (let map (fn f (fn xs (if xs (cons (f (head xs)) (map f (tail xs))) 0)))
        (let filter (fn f (fn xs (if xs
            (if (f (head xs)) (cons (head xs) (filter f (tail xs))) (filter f (tail xs))) 0)))
        (let fold (fn f (fn z (fn xs (if xs (f (head xs) (fold f z (tail xs))) z))))
        (let take (fn n (fn xs (if n (if xs (cons (head xs) (take (- n 1) (tail xs))) 0) 0)))
        (let range (fn n (if n (cons n (range (- n 1))) 0))
        (let append (fn xs (fn ys (fold (fn x (fn rest (cons x rest))) ys xs)))
        (let sort (fn xs (if xs
            (append (sort (filter (fn x (< x (head xs))) (tail xs)))
                (cons (head xs) (sort (filter (fn x (< (head xs) x)) (tail xs))))) 0))
        (let actor (fn scores (fn message
            (let fresh (map (fn i (% (* (+ message i) (+ message (* i 97))) 10007)) (range 16))
            (let best (take 24 (sort (append fresh scores)))
            (cons (fold (fn x (fn total (+ x total))) 0 best) (actor best))))))
        (actor 0)))))))))
        """;

    sealed interface Value {}
    record Int(int value) implements Value {}
    record Pair(Value head, Value tail) implements Value {}
    record Closure(Expression body, Environment environment) implements Value {}

    static final class Environment {
        Value value;
        final Environment outer;
        Environment(Value value, Environment outer) { this.value = value; this.outer = outer; }
    }

    sealed interface Expression { Value evaluate(Environment environment); }

    record Literal(Value value) implements Expression {
        public Value evaluate(Environment environment) { return value; }
    }

    record Variable(int depth) implements Expression {
        public Value evaluate(Environment environment) {
            for (int i = 0; i < depth; i++) environment = environment.outer;
            return environment.value;
        }
    }

    record Lambda(Expression body) implements Expression {
        public Value evaluate(Environment environment) { return new Closure(body, environment); }
    }

    record Call(Expression function, Expression argument) implements Expression {
        public Value evaluate(Environment environment) {
            return apply(function.evaluate(environment), argument.evaluate(environment));
        }
    }

    record Let(Expression value, Expression body) implements Expression {
        public Value evaluate(Environment environment) {
            Environment inner = new Environment(null, environment);
            inner.value = value.evaluate(inner);
            return body.evaluate(inner);
        }
    }

    record If(Expression test, Expression then, Expression otherwise) implements Expression {
        public Value evaluate(Environment environment) {
            boolean isFalse = test.evaluate(environment) instanceof Int number && number.value == 0;
            return (isFalse ? otherwise : then).evaluate(environment);
        }
    }

    record Cons(Expression head, Expression tail) implements Expression {
        public Value evaluate(Environment environment) {
            Value first = head.evaluate(environment), rest = tail.evaluate(environment);
            return new Pair(first, rest);
        }
    }

    record Select(boolean isHead, Expression pair) implements Expression {
        public Value evaluate(Environment environment) {
            Pair value = (Pair) pair.evaluate(environment);
            return isHead ? value.head : value.tail;
        }
    }

    record Arithmetic(char operator, Expression left, Expression right) implements Expression {
        public Value evaluate(Environment environment) {
            int a = ((Int) left.evaluate(environment)).value, b = ((Int) right.evaluate(environment)).value;
            return new Int(switch (operator) {
                case '+' -> a + b;
                case '-' -> a - b;
                case '*' -> a * b;
                case '%' -> a % b;
                default -> a < b ? 1 : 0;
            });
        }
    }

    static Value apply(Value function, Value argument) {
        Closure closure = (Closure) function;
        return closure.body.evaluate(new Environment(argument, closure.environment));
    }

    /** `names` are the variables in scope, with the innermost last. */
    static Expression parse(ArrayDeque<String> tokens, ArrayList<String> names) {
        String token = tokens.remove();
        if (Character.isDigit(token.charAt(0))) return new Literal(new Int(Integer.parseInt(token)));
        if (!token.equals("(")) return new Variable(names.size() - 1 - names.lastIndexOf(token));
        String form = tokens.remove();
        boolean binds = form.equals("fn") || form.equals("let");
        if (binds) names.add(tokens.remove());
        Expression result = switch (form) {
            case "fn" -> new Lambda(parse(tokens, names));
            case "let" -> new Let(parse(tokens, names), parse(tokens, names));
            case "if" -> new If(parse(tokens, names), parse(tokens, names), parse(tokens, names));
            case "cons" -> new Cons(parse(tokens, names), parse(tokens, names));
            case "head", "tail" -> new Select(form.equals("head"), parse(tokens, names));
            case "+", "-", "*", "%", "<" -> new Arithmetic(form.charAt(0), parse(tokens, names), parse(tokens, names));
            default -> {
                tokens.addFirst(form);
                yield parse(tokens, names);
            }
        };
        while (!tokens.element().equals(")")) result = new Call(result, parse(tokens, names));
        tokens.remove();
        if (binds) names.remove(names.size() - 1);
        return result;
    }

    static void run(int size) {
        String[] tokens = SCRIPT.replace("(", " ( ").replace(")", " ) ").trim().split("\\s+");
        Expression script = parse(new ArrayDeque<>(List.of(tokens)), new ArrayList<>());
        Value[] actors = new Value[size];
        for (int i = 0; i < size; i++) actors[i] = script.evaluate(null);
        for (int step = 0; step < 3 * size; step++) {
            int who = Workloads.below(size);
            Pair answer = (Pair) apply(actors[who], new Int(Workloads.below(10_000)));
            Workloads.fold(((Int) answer.head).value);
            actors[who] = answer.tail;
        }
        LiveData.measure(actors);
    }
}
