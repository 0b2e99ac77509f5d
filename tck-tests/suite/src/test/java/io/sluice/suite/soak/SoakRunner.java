package io.sluice.suite.soak;

import io.sluice.servers.RedisServer;
import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import io.sluice.suite.harness.JvmInspector;
import io.sluice.suite.harness.Platform;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/**
 * The entry point of {@code mvn -Psoak}. It runs disconnects, exceptions, suspended requests, event streams, reloads
 * and high key cardinality on several servers in parallel. It passes only if no call remains in flight, Sluice's counts
 * equal those of the clients, and the live heap is stable. The argument is the duration in minutes.
 */
public final class SoakRunner {
    private SoakRunner() {}

    public static void main(String[] arguments) throws Exception {
        Duration duration = Duration.ofMinutes(Long.parseLong(arguments[0]));
        boolean passed = true;
        try (RedisServer redis = RedisServer.start();
                ExecutorService executor = Executors.newCachedThreadPool()) {
            List<Callable<Boolean>> tasks = Stream.of(ServerKind.values())
                    .filter(kind -> Platform.valueOf(kind.name()).isSelected())
                    .<Callable<Boolean>>map(kind -> () -> runSoakTest(kind, redis, duration))
                    .toList();
            if (tasks.isEmpty()) {
                throw new IllegalArgumentException(
                        "-Dservers must include an application server; the soak test does not run on Weld");
            }
            for (Future<Boolean> result : executor.invokeAll(tasks)) {
                passed &= result.get();
            }
        }
        System.exit(passed ? 0 : 1);
    }

    private static boolean runSoakTest(ServerKind kind, RedisServer redis, Duration duration) throws Exception {
        try (Server server = Server.builder(kind)
                .withJvmOption(JvmInspector.NO_SOFT_REFERENCES)
                .start()) {
            ServerSoak soak = new ServerSoak(server, redis);
            System.out.println("Running the soak test on " + kind + " for " + duration.toMinutes() + " min");
            soak.run(duration);
            System.out.println(soak.formatReport());
            return soak.hasPassed();
        }
    }
}
