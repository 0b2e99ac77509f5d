package io.sluice.suite.console;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Requests one path from several threads until it is closed, and counts the responses by status. A request without a
 * response counts as status -1.
 */
final class LoadGenerator implements AutoCloseable {
    private static final int CLIENT_COUNT = 3;

    private final ScheduledExecutorService executor = Executors.newScheduledThreadPool(CLIENT_COUNT);
    private final Map<Integer, Long> countsByStatus = new ConcurrentHashMap<>();

    LoadGenerator(ShopClient shop, String path) {
        for (int i = 0; i < CLIENT_COUNT; i++) {
            var _ = executor.scheduleWithFixedDelay(
                    () -> countsByStatus.merge(requestStatus(shop, path), 1L, Long::sum), 0, 25, TimeUnit.MILLISECONDS);
        }
    }

    Map<Integer, Long> getCountsByStatus() {
        return Map.copyOf(countsByStatus);
    }

    long countResponses(int status) {
        return countsByStatus.getOrDefault(status, 0L);
    }

    private static int requestStatus(ShopClient shop, String path) {
        try {
            return shop.getStatus(path);
        } catch (RuntimeException _) {
            return -1;
        }
    }

    @Override
    public void close() {
        executor.close();
    }
}
