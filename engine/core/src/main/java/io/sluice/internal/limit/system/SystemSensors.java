package io.sluice.internal.limit.system;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/** The sensors that all limits of one engine share. A sensor is read only while calls pass a limit that uses it. */
public final class SystemSensors {
    private final Sensor cpuSensor;
    private final Sensor loadSensor;

    /** Creates the sensors; {@code clock} gives the engine's time in nanoseconds. */
    public SystemSensors(LongSupplier clock) {
        CpuUsageReader cpuReader =
                new CpuUsageReader(CpuUsageReader::readPlatformAttribute, () -> CgroupCpuQuota.readCores(Path.of("/")));
        cpuSensor = new Sensor("max-cpu", clock, cpuReader::readUsage);
        loadSensor = new Sensor(
                "max-load",
                clock,
                _ -> ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
    }

    /** Returns the sensor of CPU usage, from 0 to 1. */
    public Sensor getCpuSensor() {
        return cpuSensor;
    }

    /** Returns the sensor of the one-minute load average. */
    public Sensor getLoadSensor() {
        return loadSensor;
    }
}
