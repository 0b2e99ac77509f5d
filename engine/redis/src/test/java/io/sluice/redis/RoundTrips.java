package io.sluice.redis;

import io.sluice.servers.RedisServer;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Counts the runs of the limiter scripts, from the command statistics of Redis. */
final class RoundTrips {
    private RoundTrips() {}

    static long countDuring(RedisServer redis, Supplier<?> task) {
        long countBefore = countSinceStart(redis);
        var _ = task.get();
        return countSinceStart(redis) - countBefore;
    }

    /** Excludes heartbeats, each of which runs ZCARD once. */
    private static long countSinceStart(RedisServer redis) {
        String stats = redis.runCli("info", "commandstats");
        return countCommandCalls(stats, "evalsha") - countCommandCalls(stats, "zcard");
    }

    private static long countCommandCalls(String stats, String command) {
        var matcher = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)").matcher(stats);
        return matcher.find() ? Long.parseLong(matcher.group(1)) : 0;
    }
}
