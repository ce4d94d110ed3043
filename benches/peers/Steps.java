import java.nio.ByteBuffer;
import java.nio.LongBuffer;

/** With TIME_STEPS set, notes the slow steps of a workload, outside the collected heap. */
final class Steps {
    static final boolean TIMED = System.getenv("TIME_STEPS") != null;
    static final long SLOW_NS = 2000;
    static final LongBuffer SLOW = ByteBuffer.allocateDirect(TIMED ? 16 << 20 : 0).asLongBuffer();
    static long count, first, last;

    private Steps() {}

    /** Ends the last step, if there was one, and begins the next. */
    static void next() {
        if (!TIMED) return;
        long now = System.nanoTime();
        if (count++ == 0) first = now;
        else if (now - last > SLOW_NS) SLOW.put(last - first).put(now - last);
        last = now;
    }

    /** The fields for a repeat's line. It starts afresh. */
    static String take() {
        if (!TIMED) return "";
        StringBuilder text = new StringBuilder(" steps=" + (count - 1) + " steps_ns=" + (last - first) + " slow_steps=");
        for (SLOW.flip(); SLOW.hasRemaining(); ) text.append(SLOW.get()).append('+').append(SLOW.get()).append(',');
        SLOW.clear();
        count = 0;
        return text.toString();
    }
}
