package io.sluice.runtime.config;

import static java.util.stream.Collectors.toMap;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** An in-memory config source that counts its polls. */
public class MutableConfigSource implements ConfigSource {
    private final String name;
    private final int ordinal;
    private final AtomicInteger pollCount = new AtomicInteger();
    private volatile Map<String, String> values = Map.of();

    public MutableConfigSource(String name, int ordinal, String... lines) {
        this.name = name;
        this.ordinal = ordinal;
        setProperties(lines);
    }

    /** Atomically replaces all properties with these {@code name=value} lines. */
    public final void setProperties(String... lines) {
        values = Arrays.stream(lines).map(line -> line.split("=", 2)).collect(toMap(pair -> pair[0], pair -> pair[1]));
    }

    void awaitPolls(int count) {
        int targetCount = pollCount.get() + count;
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofMinutes(1))
                .until(() -> pollCount.get() >= targetCount);
    }

    @Override
    public Set<String> getPropertyNames() {
        pollCount.incrementAndGet();
        return values.keySet();
    }

    @Override
    public String getValue(String propertyName) {
        return values.get(propertyName);
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public int getOrdinal() {
        return ordinal;
    }
}
