package io.sluice.internal.limit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CpuReadingTest {
    private static final long SECOND = 1_000_000_000;

    private final Map<String, Double> systemAttributes =
            new HashMap<>(Map.of("AvailableProcessors", 2.0, "CpuLoad", 0.0));

    @TempDir
    Path root;

    private void writeFile(String file, String text) throws IOException {
        Path path = root.resolve(file);
        Files.createDirectories(path.getParent());
        Files.writeString(path, text + "\n");
    }

    /** Returns the reading after one second in which the process used {@code cores} cores. */
    private double measureUsage(double cores) {
        CpuUsageReader reader = new CpuUsageReader(systemAttributes::get, () -> CgroupCpuQuota.readCores(root));
        systemAttributes.put("ProcessCpuTime", 5.0 * SECOND);
        assertThat(reader.readUsage(0)).isNaN();
        systemAttributes.put("ProcessCpuTime", (5 + cores) * SECOND);
        return reader.readUsage(SECOND);
    }

    @Test
    void usage_fractionalQuota_isRelativeToQuota() throws IOException {
        writeFile("proc/self/cgroup", "0::/");
        writeFile("sys/fs/cgroup/cpu.max", "125000 100000");
        assertThat(measureUsage(1.25)).isEqualTo(1);
        assertThat(measureUsage(0.5)).isCloseTo(0.4, within(1e-9));
    }

    @Test
    void quota_nestedGroups_usesLowest() throws IOException {
        writeFile("proc/self/cgroup", "0::/pods/pod1/app");
        writeFile("sys/fs/cgroup/pods/pod1/app/cpu.max", "max 100000");
        writeFile("sys/fs/cgroup/pods/pod1/cpu.max", "50000 100000");
        writeFile("sys/fs/cgroup/pods/cpu.max", "150000 100000");
        assertThat(measureUsage(0.25)).isEqualTo(0.5);
    }

    @Test
    void quota_cgroupV1Container_isReadFromHierarchyRoot() throws IOException {
        writeFile("proc/self/cgroup", "5:cpuset:/docker/abc\n4:cpu,cpuacct:/docker/abc\n0::/");
        writeFile("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "125000");
        writeFile("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
        assertThat(measureUsage(1.25)).isEqualTo(1);
    }

    @Test
    void usage_noQuota_includesOtherProcesses() throws IOException {
        writeFile("proc/self/cgroup", "1:cpu:/");
        writeFile("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
        writeFile("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
        assertThat(measureUsage(1)).isEqualTo(0.5);
        systemAttributes.put("CpuLoad", 0.9);
        assertThat(measureUsage(1)).isEqualTo(0.9);
    }

    @Test
    void usage_invalidSystemValues_areIgnored() {
        for (double machineUsage : new double[] {Double.NaN, -1, 7}) {
            systemAttributes.put("CpuLoad", machineUsage);
            assertThat(measureUsage(1)).isEqualTo(0.5);
        }
        assertThat(measureUsage(-1)).isNaN();
    }

    @Test
    void usage_currentJvm_isBetweenZeroAndOne() {
        CpuUsageReader reader =
                new CpuUsageReader(CpuUsageReader::readPlatformAttribute, () -> CgroupCpuQuota.readCores(Path.of("/")));
        reader.readUsage(System.nanoTime());
        double before = CpuUsageReader.readPlatformAttribute("ProcessCpuTime");
        assertThat(before).isPositive();
        while (CpuUsageReader.readPlatformAttribute("ProcessCpuTime") == before) {
            Thread.onSpinWait();
        }
        assertThat(reader.readUsage(System.nanoTime())).isPositive().isLessThanOrEqualTo(1);
    }

    @Test
    void sensor_frequentPolls_readsTwicePerSecondWithoutBlocking() {
        AtomicLong time = new AtomicLong();
        AtomicInteger readCount = new AtomicInteger();
        Sensor[] sensor = new Sensor[1];
        sensor[0] = new Sensor("max-cpu", time::get, _ -> {
            // A second call polls while the read is in progress.
            sensor[0].poll();
            return readCount.incrementAndGet();
        });
        for (; time.get() < 10 * SECOND; time.addAndGet(SECOND / 1000)) {
            sensor[0].poll();
        }
        assertThat(readCount).hasValue(20);
    }
}
