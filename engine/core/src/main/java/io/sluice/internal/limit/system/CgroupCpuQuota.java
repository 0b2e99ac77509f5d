package io.sluice.internal.limit.system;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads a container's CPU quota from Linux control groups, version 1 or 2. */
final class CgroupCpuQuota {
    private static final double NO_QUOTA = Double.POSITIVE_INFINITY;

    private CgroupCpuQuota() {}

    /** Returns the cores that this process may use, from the file system at {@code root}; infinite without a quota. */
    static double readCores(Path root) {
        Path mountPoint = root.resolve("sys/fs/cgroup");
        double cores = NO_QUOTA;
        for (String line : readLines(root.resolve("proc/self/cgroup"))) {
            // hierarchy-id:controllers:path, with no controllers in version 2.
            String[] fields = line.split(":", 3);
            if (fields.length < 3) {
                continue;
            }
            boolean version2 = fields[1].isEmpty();
            if (version2 || List.of(fields[1].split(",", -1)).contains("cpu")) {
                Path hierarchyRoot = version2 ? mountPoint : mountPoint.resolve("cpu");
                // An ancestor's quota applies too. In a container, the root is often the container's own group.
                for (Path group = hierarchyRoot.resolve("." + fields[2]).normalize();
                        group != null && group.startsWith(hierarchyRoot);
                        group = group.getParent()) {
                    cores = Math.min(cores, readGroupQuota(group, version2));
                }
            }
        }
        return cores;
    }

    private static double readGroupQuota(Path group, boolean version2) {
        String text = version2
                ? readText(group.resolve("cpu.max"))
                : readText(group.resolve("cpu.cfs_quota_us")) + " " + readText(group.resolve("cpu.cfs_period_us"));
        // A group without a quota has "max" or -1.
        if (!text.matches("[1-9]\\d* [1-9]\\d*")) {
            return NO_QUOTA;
        }
        String[] quotaAndPeriod = text.split(" ", 2);
        return Double.parseDouble(quotaAndPeriod[0]) / Double.parseDouble(quotaAndPeriod[1]);
    }

    private static String readText(Path file) {
        return String.join(" ", readLines(file));
    }

    private static List<String> readLines(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException _) {
            return List.of();
        }
    }
}
