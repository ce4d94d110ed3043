/** The workloads that no collector is tuned on. */
final class HeldOut {
    static int next() { return Workloads.next(); }

    static void fold(long x) { Workloads.fold(x); }

    static final class Avl {
        final int key, value, height;
        final Avl left, right;
        Avl(int k, int v, int h, Avl l, Avl r) { key = k; value = v; height = h; left = l; right = r; }
    }

    static int height(Avl t) { return t == null ? 0 : t.height; }

    static Avl join(Avl l, Avl entry, Avl r) {
        return new Avl(entry.key, entry.value, 1 + Math.max(height(l), height(r)), l, r);
    }

    static Avl balance(Avl l, Avl entry, Avl r) {
        if (height(l) > height(r) + 1) {
            Avl inner = l.right;
            if (height(l.left) >= height(inner)) return join(l.left, l, join(inner, entry, r));
            return join(join(l.left, l, inner.left), inner, join(inner.right, entry, r));
        }
        if (height(r) > height(l) + 1) {
            Avl inner = r.left;
            if (height(r.right) >= height(inner)) return join(join(l, entry, inner), r, r.right);
            return join(join(l, entry, inner.left), inner, join(inner.right, r, r.right));
        }
        return join(l, entry, r);
    }

    static Avl put(Avl t, int key, int value) {
        if (t == null) return new Avl(key, value, 1, null, null);
        if (key < t.key) return balance(put(t.left, key, value), t, t.right);
        if (key > t.key) return balance(t.left, t, put(t.right, key, value));
        return new Avl(key, value, t.height, t.left, t.right);
    }

    static int lookUp(Avl t, int key) {
        while (t != null && t.key != key) t = key < t.key ? t.left : t.right;
        return t == null ? 0 : t.value;
    }

    static void versionedMap(int size) {
        Avl[] versions = new Avl[8];
        Avl map = null;
        int period = size / 8 + 1;
        for (int step = 0; step < 3 * size; step++) {
            map = put(map, next() % size, step);
            if (step % period == 0) versions[step / period % 8] = map;
            if (step % 4 == 0) fold(lookUp(versions[next() % 8], next() % size));
        }
        LiveData.measure(versions, map);
        fold(height(map));
    }

    static final class Vector {
        int length;
        int[] items = new int[4];
    }

    static void push(Vector v, int item) {
        if (v.length == v.items.length) v.items = java.util.Arrays.copyOf(v.items, 2 * v.length);
        v.items[v.length++] = item;
    }

    static void growingVectors(int size) {
        Vector[] table = new Vector[size];
        for (int step = 0; step < 8 * size; step++) {
            int half = 2 << Integer.numberOfTrailingZeros(next() | 1 << 17);
            int length = half + 1 + next() % half, slot = next() % size;
            Vector v = new Vector();
            for (int i = 0; i < length; i++) push(v, step + i);
            Vector old = table[slot];
            if (old != null) fold(old.length + old.items[next() % old.length]);
            // The live data rises and falls with the few largest vectors, so it peaks as one arrives.
            if (LiveData.MEASURED && half >= 1 << 17) LiveData.measure(table, v);
            table[slot] = v;
        }
        LiveData.measure(table);
    }
}
