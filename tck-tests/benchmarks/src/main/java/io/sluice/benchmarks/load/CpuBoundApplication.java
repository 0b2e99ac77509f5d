package io.sluice.benchmarks.load;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Application;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** An application whose only endpoint consumes a fixed amount of CPU time. */
@ApplicationPath("api")
public class CpuBoundApplication extends Application {
    public static final int CPU_MILLIS_PER_CALL = 20;

    @Path("work")
    @ApplicationScoped
    public static class WorkResource {
        @GET
        public String consumeCpu() {
            ThreadMXBean threads = ManagementFactory.getThreadMXBean();
            long endNanos = threads.getCurrentThreadCpuTime() + CPU_MILLIS_PER_CALL * 1_000_000L;
            while (threads.getCurrentThreadCpuTime() < endNanos) {
                Thread.onSpinWait();
            }
            return "done";
        }
    }
}
