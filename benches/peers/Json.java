import java.util.ArrayList;
import java.util.HashMap;

/** Parses JSON messages into tokens and then trees, and keeps some of the trees in a cache. */
final class Json {
    static final String[] KEYS = {
        "id", "name", "type", "status", "created_at", "owner", "tags", "items", "price", "quantity",
        "description", "url", "parent", "enabled", "location", "attributes",
    };
    static final int MESSAGES = 200;

    sealed interface Token {}
    record Symbol(char symbol) implements Token {}
    record Quoted(String text) implements Token {}
    record Digits(int value) implements Token {}

    sealed interface Value {}
    record JsonNumber(int value) implements Value {}
    record JsonString(String text) implements Value {}
    record JsonArray(ArrayList<Value> items) implements Value {}
    record JsonObject(HashMap<String, Value> members) implements Value {}

    /** Writes a random value. The outermost is an object, and the innermost are numbers and strings. */
    static void write(StringBuilder out, int depth) {
        int kind = depth == 0 ? 0 : depth == 3 ? 2 + Workloads.below(3) : Workloads.below(5);
        if (kind <= 1) {
            out.append(kind == 0 ? '{' : '[');
            int count = 2 + Workloads.below(7), firstKey = Workloads.below(KEYS.length);
            for (int i = 0; i < count; i++) {
                if (i > 0) out.append(", ");
                if (kind == 0) out.append('"').append(KEYS[(firstKey + i) % KEYS.length]).append("\": ");
                write(out, depth + 1);
            }
            out.append(kind == 0 ? '}' : ']');
        } else if (kind == 2) {
            out.append(Workloads.below(100_000));
        } else {
            out.append('"');
            for (int n = 3 + Workloads.below(24); n > 0; n--) out.append((char) ('a' + Workloads.below(26)));
            out.append('"');
        }
    }

    static ArrayList<Token> tokenize(String text) {
        ArrayList<Token> tokens = new ArrayList<>();
        for (int at = 0; at < text.length(); ) {
            char first = text.charAt(at++);
            if (first == '"') {
                int start = at;
                while (text.charAt(at) != '"') at++;
                tokens.add(new Quoted(text.substring(start, at++)));
            } else if (isDigit(first)) {
                int value = first - '0';
                while (at < text.length() && isDigit(text.charAt(at))) value = 10 * value + text.charAt(at++) - '0';
                tokens.add(new Digits(value));
            } else if (first != ' ') {
                tokens.add(new Symbol(first));
            }
        }
        return tokens;
    }

    static boolean isDigit(char c) { return c >= '0' && c <= '9'; }

    static final class Parser {
        final ArrayList<Token> tokens;
        int at;

        Parser(ArrayList<Token> tokens) { this.tokens = tokens; }

        boolean accept(char wanted) {
            boolean found = tokens.get(at) instanceof Symbol token && token.symbol == wanted;
            if (found) at++;
            return found;
        }

        Value value() {
            if (accept('[')) {
                ArrayList<Value> items = new ArrayList<>();
                while (!accept(']')) {
                    items.add(value());
                    accept(',');
                }
                return new JsonArray(items);
            }
            if (accept('{')) {
                HashMap<String, Value> members = new HashMap<>();
                while (!accept('}')) {
                    String key = ((Quoted) tokens.get(at++)).text;
                    accept(':');
                    members.put(key, value());
                    accept(',');
                }
                return new JsonObject(members);
            }
            Token token = tokens.get(at++);
            if (token instanceof Digits digits) return new JsonNumber(digits.value);
            return new JsonString(((Quoted) token).text);
        }
    }

    /** A sum over the whole tree, which does not depend on the order of an object's members. */
    static long weigh(Value value) {
        if (value instanceof JsonNumber number) return number.value;
        if (value instanceof JsonString string) return string.text.length() + string.text.charAt(0);
        long total = 0;
        if (value instanceof JsonArray array) {
            for (Value item : array.items) total = 3 * total + weigh(item);
        } else {
            for (var member : ((JsonObject) value).members.entrySet())
                total += member.getKey().length() * weigh(member.getValue());
        }
        return total;
    }

    static void run(int size) {
        String[] messages = new String[MESSAGES];
        for (int i = 0; i < MESSAGES; i++) {
            StringBuilder out = new StringBuilder();
            write(out, 0);
            messages[i] = out.toString();
        }
        Value[] cache = new Value[size];
        for (int step = 0; step < 12 * size; step++) {
            Value document = new Parser(tokenize(messages[Workloads.below(MESSAGES)])).value();
            Value field = ((JsonObject) document).members.get(KEYS[Workloads.below(KEYS.length)]);
            if (field != null) Workloads.fold(weigh(field));
            if (step % 4 == 0) {
                int slot = step / 4 % size;
                if (cache[slot] != null) Workloads.fold(weigh(cache[slot]));
                cache[slot] = document;
            }
        }
        LiveData.measure(cache, messages);
    }
}
