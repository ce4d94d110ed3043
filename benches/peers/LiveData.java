import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * With MEASURE_LIVE set, prints the size of the live objects wherever a workload holds the most.
 * A timed run never sets it, and the compiler then removes these calls.
 */
final class LiveData {
    static final boolean MEASURED = System.getenv("MEASURE_LIVE") != null;
    /** What was live before the workload began: the JVM's objects, and those of the measurement. */
    private static long baseline;

    private LiveData() {}

    static void start() {
        if (!MEASURED) return;
        // The first histogram loads the classes that read it.
        liveBytes();
        baseline = liveBytes();
    }

    /** Measures while `held` is still reachable, and gives it back. */
    static <T> T measure(T held) {
        measure(held, null);
        return held;
    }

    static void measure(Object held, Object alsoHeld) {
        if (!MEASURED) return;
        System.out.println("live_bytes=" + Math.max(0, liveBytes() - baseline));
        Reference.reachabilityFence(held);
        Reference.reachabilityFence(alsoHeld);
    }

    /** The heap's "used" figure would also count the dead space that a collector leaves in place. */
    private static long liveBytes() {
        long bytes = 0;
        for (String line : classHistogram().split("\n")) {
            String[] columns = line.trim().split(" +");
            boolean isClass = columns[0].matches("\\d+:");
            if (isClass && !columns[3].contains("jdk.internal.vm.Filler")) bytes += Long.parseLong(columns[2]);
        }
        return bytes;
    }

    /** A line for each class that has live objects: its rank, their number, their bytes and its name. */
    private static String classHistogram() {
        try {
            return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
        } catch (JMException error) {
            throw new IllegalStateException(error);
        }
    }
}
