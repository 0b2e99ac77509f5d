package io.sluice.redis;

import io.sluice.spi.ClusterView.Edit;
import io.sluice.spi.ClusterView.Edits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The console edits in Redis, and this node's cache of them.
 *
 * <p>One hash holds a version and, for each rule id, {@code "<expiry in epoch milliseconds> <text>"}. Versions increase
 * in lexicographic order, and one remains after all edits are deleted. So a missing or older version means that Redis
 * has lost edits, and this node then restores them from its cache.
 */
final class SharedEdits {
    private static final long NO_EXPIRY = 0;

    private final LuaScript script = LuaScript.of(LuaScript.readSource("replace-edits.lua"));
    private final ConnectionManager connectionManager;
    private final List<String> keys;
    private final AtomicReference<Edits> cachedEdits = new AtomicReference<>(new Edits("", Map.of()));
    private volatile ClockSample lastClockSample = new ClockSample(Instant.EPOCH, System.nanoTime());

    private record ClockSample(Instant redisTime, long sampledAtNanos) {}

    SharedEdits(ConnectionManager connectionManager, RedisKeys redisKeys, @Nullable SharedEdits predecessor) {
        this.connectionManager = connectionManager;
        this.keys = List.of(redisKeys.getEditsKey());
        if (predecessor != null) {
            cachedEdits.set(predecessor.getCachedEdits());
            lastClockSample = predecessor.lastClockSample;
        }
    }

    /** Returns the unexpired cached edits without a request, so edits also expire while Redis is unavailable. */
    Edits getCachedEdits() {
        return cachedEdits.updateAndGet(this::removeExpired);
    }

    /** Records the Redis time from a heartbeat, and reads the edits if {@code version} differs from the cached one. */
    synchronized void refreshCache(String version, Instant redisTime) {
        lastClockSample = new ClockSample(redisTime, System.nanoTime());
        if (!version.equals(getCachedEdits().version())) {
            readEdits();
        }
    }

    synchronized Edits readEdits() {
        Edits stored = runScript(List.of());
        return updateCache(
                isOlderThanCache(stored)
                        ? runScript(buildReplaceArguments(stored.version(), getCachedEdits()))
                        : stored);
    }

    synchronized boolean writeEdits(
            Edits expected, Map<String, String> texts, @Nullable Duration ttl, Set<String> deletedIds) {
        if (isOlderThanCache(expected)) {
            return false;
        }
        Map<String, Edit> byRule = new HashMap<>(expected.byRule());
        byRule.keySet().removeAll(deletedIds);
        texts.forEach((id, text) -> byRule.put(
                id, new Edit(text, ttl == null ? null : estimateRedisTime().plus(ttl))));
        Edits updated = new Edits(createNextVersion(expected.version()), byRule);
        return updateCache(runScript(buildReplaceArguments(expected.version(), updated)))
                .version()
                .equals(updated.version());
    }

    /** A version starts with a timestamp, because a counter would restart if Redis lost its data. */
    private String createNextVersion(String version) {
        long minTimestamp = version.isEmpty() ? 0 : Long.parseLong(version.substring(0, version.indexOf('-'))) + 1;
        return String.format(
                Locale.ROOT,
                "%019d-%s",
                Math.max(minTimestamp, estimateRedisTime().toEpochMilli()),
                UUID.randomUUID());
    }

    private boolean isOlderThanCache(Edits edits) {
        return edits.version().compareTo(getCachedEdits().version()) < 0;
    }

    private static List<String> buildReplaceArguments(String expectedVersion, Edits edits) {
        List<String> arguments =
                new ArrayList<>(List.of(expectedVersion, ScriptConstants.EDITS_VERSION_FIELD, edits.version()));
        edits.byRule().forEach((id, edit) -> {
            arguments.add(id);
            arguments.add(
                    (edit.expiresAt() == null ? NO_EXPIRY : edit.expiresAt().toEpochMilli()) + " " + edit.text());
        });
        return arguments;
    }

    private Edits runScript(List<String> arguments) {
        List<?> fields = connectionManager.sendAndWait(script.bind(keys, arguments));
        String version = "";
        Map<String, Edit> byRule = new HashMap<>();
        for (int i = 0; i < fields.size(); i += 2) {
            String field = Replies.asString(fields.get(i));
            String value = Replies.asString(fields.get(i + 1));
            if (field.equals(ScriptConstants.EDITS_VERSION_FIELD)) {
                version = value;
            } else {
                String[] expiryAndText = value.split(" ", 2);
                long expiresAtMillis = Long.parseLong(expiryAndText[0]);
                byRule.put(
                        field,
                        new Edit(
                                expiryAndText[1],
                                expiresAtMillis == NO_EXPIRY ? null : Instant.ofEpochMilli(expiresAtMillis)));
            }
        }
        return new Edits(version, Map.copyOf(byRule));
    }

    private Edits updateCache(Edits stored) {
        if (!isOlderThanCache(stored) && !removeExpired(stored).equals(getCachedEdits())) {
            cachedEdits.set(stored);
        }
        return getCachedEdits();
    }

    private Edits removeExpired(Edits edits) {
        Instant now = estimateRedisTime();
        Map<String, Edit> liveEdits = new HashMap<>(edits.byRule());
        boolean anyExpired = liveEdits
                .values()
                .removeIf(edit -> edit.expiresAt() != null && !edit.expiresAt().isAfter(now));
        return anyExpired ? new Edits(edits.version(), Map.copyOf(liveEdits)) : edits;
    }

    private Instant estimateRedisTime() {
        ClockSample sample = lastClockSample;
        return sample.redisTime.plusNanos(System.nanoTime() - sample.sampledAtNanos);
    }
}
