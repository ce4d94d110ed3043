import java.util.Arrays;

/** An editor's buffer, with 20,000 versions to undo. */
final class Ropes {
    static int draw() { return Workloads.next(); }

    static void fold(long x) { Workloads.fold(x); }

    record Rope(int length, byte[] text, Rope left, Rope right) {}

    static byte[] bytes(int length, int value) {
        byte[] made = new byte[length];
        Arrays.fill(made, (byte) value);
        return made;
    }

    static Rope fullRope(int depth) {
        return depth == 0 ? new Rope(40, bytes(40, 1), null, null) : new Rope(40 << depth, null, fullRope(depth - 1), fullRope(depth - 1));
    }

    static Rope edit(Rope rope, int at, int length) {
        if (rope.text != null) return new Rope(length, bytes(length, rope.text[at] + 1), null, null);
        Rope left = rope.left, right = rope.right;
        if (at < left.length) left = edit(left, at, length);
        else right = edit(right, at - left.length, length);
        return new Rope(left.length + right.length, null, left, right);
    }

    static void ropes(int size) {
        Rope[] undo = new Rope[20_000];
        Rope rope = fullRope(17);
        for (int step = 0, cursor = 0; step < size; step++) {
            cursor = step % 64 == 0 ? draw() : cursor + draw() % 30;
            rope = edit(rope, cursor % rope.length, 8 + draw() % 65);
            undo[step % 20_000] = rope;
            fold(rope.length);
        }
        LiveData.measure(undo);
    }
}
