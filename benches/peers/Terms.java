/** Takes second derivatives of random expressions. Nearly all of them die at once. */
final class Terms {
    static int draw() { return Workloads.next(); }

    static void fold(long x) { Workloads.fold(x); }

    record Term(int op, Term left, Term right) {}

    static Term randomTerm(int depth) {
        int op = draw() % 8;
        if (depth == 0 || op == 0) return new Term(2 + draw() % 4, null, null);
        Term left = randomTerm(depth - 1), right = randomTerm(depth - 1);
        return new Term(op % 2, left, right);
    }

    static Term derive(Term t) {
        if (t.op >= 2) return new Term(t.op == 2 ? 4 : 3, null, null);
        Term left = derive(t.left), right = derive(t.right);
        return t.op == 0 ? new Term(0, left, right) : new Term(0, new Term(1, left, t.right), new Term(1, t.left, right));
    }

    static void terms(int size) {
        Term[] kept = new Term[500];
        for (int step = 0; step < size; step++) {
            Term second = derive(derive(randomTerm(6)));
            int spine = 0;
            for (Term t = second; t != null; t = t.right) spine += 1 + t.op;
            fold(spine);
            if (step % 50 == 0) kept[draw() % 500] = second;
        }
        LiveData.measure(kept);
    }
}
