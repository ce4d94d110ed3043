import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The memory that the kernel has given this process. */
final class Residency {
    private Residency() {}

    /** The fields for a repeat's line. */
    static String fields() throws IOException {
        List<String> status = Files.readAllLines(Path.of("/proc/self/status"));
        List<String> maps = Files.readAllLines(Path.of("/proc/self/smaps_rollup"));
        return "peak_rss_kib=" + kib(status, "VmHWM:")
            + " anonymous_kib=" + kib(status, "RssAnon:") + " anonymous_huge_kib=" + kib(maps, "AnonHugePages:")
            + " shared_kib=" + kib(status, "RssShmem:") + " shared_huge_kib=" + kib(maps, "ShmemPmdMapped:");
    }

    private static String kib(List<String> lines, String key) throws IOException {
        for (String line : lines) if (line.startsWith(key)) return line.replaceAll("\\D", "");
        throw new IOException("the kernel does not report " + key);
    }
}
