package io.sluice.internal.limit.system;

import io.sluice.internal.limit.adaptive.Tuning.Sensors;
import java.lang.management.ManagementFactory;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Reads the CPU usage since the previous reading, from 0 to 1.
 *
 * <pre>{@code
 * process = Δ process CPU time / Δ time / min(quota, available processors)
 * usage   = process                       under a quota, which the JVM's processor count rounds up
 *         = max(process, machine usage)   without one, because other processes compete for the CPU
 * }</pre>
 */
final class CpuUsageReader {
    private final ToDoubleFunction<String> attributeReader;
    private final DoubleSupplier quotaReader;
    private double quotaCores = Double.NaN;
    private long quotaReadNanos;
    private double previousCpuNanos = Double.NaN;
    private long previousReadNanos;

    /**
     * Creates a reader.
     *
     * @param attributeReader reads an attribute of the operating system's MBean
     * @param quotaReader reads the cores that the process may use; infinite without a quota
     */
    CpuUsageReader(ToDoubleFunction<String> attributeReader, DoubleSupplier quotaReader) {
        this.attributeReader = attributeReader;
        this.quotaReader = quotaReader;
    }

    /** Uses the MBean server, because WildFly hides {@code com.sun.management} from applications. */
    static double readPlatformAttribute(String name) {
        try {
            ObjectName system = new ObjectName(ManagementFactory.OPERATING_SYSTEM_MXBEAN_NAME);
            return ((Number) ManagementFactory.getPlatformMBeanServer().getAttribute(system, name)).doubleValue();
        } catch (JMException | RuntimeException _) {
            return Double.NaN;
        }
    }

    /** Returns NaN on the first call, and whenever the system's values are invalid. */
    double readUsage(long nowNanos) {
        if (Double.isNaN(quotaCores) || nowNanos - quotaReadNanos >= Sensors.QUOTA_REFRESH_NANOS) {
            quotaCores = quotaReader.getAsDouble();
            quotaReadNanos = nowNanos;
        }
        double cpuNanos = attributeReader.applyAsDouble("ProcessCpuTime");
        double cores = Math.min(quotaCores, attributeReader.applyAsDouble("AvailableProcessors"));
        double processUsage = (cpuNanos - previousCpuNanos) / (nowNanos - previousReadNanos) / cores;
        previousCpuNanos = cpuNanos < 0 ? Double.NaN : cpuNanos;
        previousReadNanos = nowNanos;
        double machineUsage = Double.isInfinite(quotaCores) ? attributeReader.applyAsDouble("CpuLoad") : 0;
        if (!(processUsage >= 0)) {
            return Double.NaN;
        }
        // The kernel enforces a quota per period, so a short reading can exceed it slightly.
        return Math.min(1, machineUsage > processUsage && machineUsage <= 1 ? machineUsage : processUsage);
    }
}
