package io.sluice.runtime.config;

import io.sluice.internal.config.Profiles;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.config.ConfigSourceReader.Query;
import io.sluice.runtime.config.ConfigSourceReader.Result;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Polls one config source, and keeps its last values while it is unavailable, so that it cannot block the other
 * sources. A remote source may throw, hang, or hang and then return no properties, as SmallRye's does during a
 * ZooKeeper outage. At most one read is in flight.
 */
final class WatchedConfigSource {
    /** How long a poll waits for a new read. A slower read continues, and a later poll collects its result. */
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(1);

    /** How long a read may take before the source is reported as unavailable. */
    private static final Duration UNAVAILABLE_THRESHOLD = Duration.ofSeconds(5);

    private static final String NO_RESPONSE_MESSAGE = "does not respond";

    /**
     * The relevant properties of a source.
     *
     * @param error why {@code values} may be stale; null if the source is available
     */
    record Content(
            ConfigSource source,
            Map<String, String> values,
            @Nullable ValidationError error) {}

    private final ConfigSource source;
    private final Profiles profiles;
    private Map<String, String> values = Map.of();
    private @Nullable String failureMessage;
    private @Nullable Future<Result> pendingRead;
    private long readStartNanos = System.nanoTime();

    WatchedConfigSource(ConfigSource source, Profiles profiles) {
        this.source = source;
        this.profiles = profiles;
    }

    /** Reads on the calling thread, with no timeout. */
    Content read(Query query) {
        try {
            applyResult(ConfigSourceReader.read(source, profiles, query));
        } catch (RuntimeException e) {
            failureMessage = "failed with " + e;
        }
        return createContent();
    }

    /** Reads on {@code executor}, and waits at most {@link #READ_TIMEOUT}. */
    Content poll(Query query, ExecutorService executor) {
        Future<Result> read = pendingRead;
        boolean timedOutEarlier = read != null;
        if (read == null) {
            read = executor.submit(() -> ConfigSourceReader.read(source, profiles, query));
            readStartNanos = System.nanoTime();
        }
        pendingRead = null;
        try {
            Result result = read.get(timedOutEarlier ? 0 : READ_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
            if (timedOutEarlier
                    && result.possiblyIncomplete()
                    && !result.values().keySet().containsAll(values.keySet())) {
                // A slow read that has lost properties indicates a suppressed I/O error, not a deletion.
                failureMessage = NO_RESPONSE_MESSAGE;
            } else {
                applyResult(result);
            }
        } catch (TimeoutException _) {
            pendingRead = read;
            if (System.nanoTime() - readStartNanos >= UNAVAILABLE_THRESHOLD.toNanos()) {
                failureMessage = NO_RESPONSE_MESSAGE;
            }
        } catch (ExecutionException e) {
            failureMessage = "failed with " + e.getCause();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        return createContent();
    }

    private void applyResult(Result result) {
        failureMessage = null;
        // Keep the previous instance if it is equal, so that ConfigLoader compares it in constant time.
        if (!result.values().equals(values)) {
            values = result.values();
        }
    }

    private Content createContent() {
        ValidationError error = failureMessage == null
                ? null
                : new ValidationError(
                        "config source", source.getName(), failureMessage + "; its last values stay active");
        return new Content(source, values, error);
    }
}
