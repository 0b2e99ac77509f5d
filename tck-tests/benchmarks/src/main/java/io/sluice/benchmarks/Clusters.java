package io.sluice.benchmarks;

import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.BucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.servers.RedisServer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Measures {@code scope=cluster} against Bucket4j on the same Redis. With the argument {@code nodes}, it measures the share
 * of a high rate that four nodes admit, and the Redis CPU time of each request. Numeric arguments select rows of the
 * comparison, from 1.
 */
public final class Clusters {
    private static final Duration ROUND_DURATION = Duration.ofSeconds(2);
    private static final Duration WARM_UP_DURATION = Duration.ofSeconds(4);

    /** On two busy cores, the JIT compiler needs this long for a library's first workload. */
    private static final Duration FIRST_WARM_UP_DURATION = Duration.ofSeconds(20);

    private static final int ROUND_COUNT = 5;

    private Clusters() {}

    private record Workload(
            String title, String algorithm, long count, Duration period, int keyCount, int threadCount) {}

    private record Result(double callsPerSecond, double admittedPerSecond) {}

    public static void main(String[] arguments) throws InterruptedException {
        try (RedisServer redis = RedisServer.start()) {
            if (List.of(arguments).contains("nodes")) {
                measureFourNodes(redis);
                measureRedisCosts(redis);
            } else {
                compareWithBucket4j(redis, List.of(arguments));
            }
        }
    }

    private static void compareWithBucket4j(RedisServer redis, List<String> rowNumbers) throws InterruptedException {
        Duration minute = Duration.ofMinutes(1);
        Duration second = Duration.ofSeconds(1);
        List<Workload> loads = List.of(
                new Workload("`100/min`, 20,000 keys", "token-bucket", 100, minute, 20_000, 32),
                new Workload("`100/min`, 20,000 keys, sliding window", "sliding-window", 100, minute, 20_000, 32),
                new Workload("`100/min`, 20,000 keys", "token-bucket", 100, minute, 20_000, 1),
                new Workload("`5/min`, 1,000 keys", "token-bucket", 5, minute, 1000, 32),
                new Workload("`50000/s`", "token-bucket", 50_000, second, 1, 8),
                new Workload("`100000000/s`", "token-bucket", 100_000_000, second, 1, 8));
        MarkdownTable.printHeader(
                List.of("load", "threads", "Sluice, calls/s", "admitted", "Bucket4j, calls/s", "admitted", "ratio"));
        try (RedisClient client = RedisClient.create(redis.getUri())) {
            ProxyManager<byte[]> buckets = Bucket4jLettuce.casBasedBuilder(client)
                    .expirationAfterWrite(ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(second))
                    .build();
            Duration warmUpDuration = FIRST_WARM_UP_DURATION;
            for (int i = 0; i < loads.size(); i++) {
                if (rowNumbers.isEmpty() || rowNumbers.contains(String.valueOf(i + 1))) {
                    compareOnWorkload(redis, buckets, loads.get(i), warmUpDuration);
                    warmUpDuration = WARM_UP_DURATION;
                }
            }
        }
    }

    /** Alternates the rounds of the two libraries, so that a change in the machine's load affects both. */
    private static void compareOnWorkload(
            RedisServer redis, ProxyManager<byte[]> buckets, Workload load, Duration warmUpDuration)
            throws InterruptedException {
        redis.runCli("flushall");
        List<Result> sluiceResults = new ArrayList<>();
        List<Result> peerResults = new ArrayList<>();
        try (Sluice node = createNode(redis, load.count + "/" + load.period, load.algorithm, load.keyCount > 1)) {
            IntPredicate sluiceCall = createSluiceCall(node.guard("r"), load.keyCount);
            IntPredicate peerCall = createBucket4jCall(buckets, load);
            runRound(load.threadCount, warmUpDuration, sluiceCall);
            runRound(load.threadCount, warmUpDuration, peerCall);
            for (int round = 0; round < ROUND_COUNT; round++) {
                sluiceResults.add(runRound(load.threadCount, ROUND_DURATION, sluiceCall));
                peerResults.add(runRound(load.threadCount, ROUND_DURATION, peerCall));
            }
        }
        MarkdownTable.printRow(List.of(
                load.title,
                load.threadCount,
                formatCallRates(sluiceResults),
                formatInteger(computeMedian(sluiceResults, Result::admittedPerSecond)),
                formatCallRates(peerResults),
                formatInteger(computeMedian(peerResults, Result::admittedPerSecond)),
                MarkdownTable.formatRatio(computeMedian(sluiceResults, Result::callsPerSecond)
                        / computeMedian(peerResults, Result::callsPerSecond))));
    }

    /** Formats the median with the lowest and the highest round. */
    private static String formatCallRates(List<Result> results) {
        var statistics = results.stream().mapToDouble(Result::callsPerSecond).summaryStatistics();
        return formatInteger(computeMedian(results, Result::callsPerSecond)) + " (" + formatInteger(statistics.getMin())
                + " to " + formatInteger(statistics.getMax()) + ")";
    }

    private static double computeMedian(List<Result> results, ToDoubleFunction<Result> value) {
        return results.stream().mapToDouble(value).sorted().toArray()[results.size() / 2];
    }

    /** A single key uses Bucket4j's batching, its fastest setting that never exceeds the limit. */
    private static IntPredicate createBucket4jCall(ProxyManager<byte[]> buckets, Workload load) {
        BucketConfiguration limit = BucketConfiguration.builder()
                .addLimit(band -> band.capacity(load.count).refillGreedy(load.count, load.period))
                .build();
        BucketProxy[] proxies = IntStream.range(0, load.keyCount)
                .mapToObj(key -> buckets.builder()
                        .withOptimization(load.keyCount == 1 ? Optimizations.batching() : Optimization.NONE_OPTIMIZED)
                        .build(("bucket" + key).getBytes(StandardCharsets.UTF_8), () -> limit))
                .toArray(BucketProxy[]::new);
        return _ -> pickRandom(proxies).tryConsume(1);
    }

    private static void measureFourNodes(RedisServer redis) throws InterruptedException {
        MarkdownTable.printHeader(List.of("four nodes at `50000/s`", "calls/s", "of the limit", "scripts/s"));
        for (String algorithm : List.of("sliding-window", "token-bucket", "fixed-window")) {
            List<Sluice> nodes = Stream.generate(() -> createNode(redis, "50000/s", algorithm, false))
                    .limit(4)
                    .toList();
            List<IntPredicate> callers = nodes.stream()
                    .map(node -> createSluiceCall(node.guard("r"), 1))
                    .toList();
            redis.runCli("flushall");
            redis.runCli("config", "resetstat");
            // The run is aligned to whole windows, so that a burst at either end cannot inflate the share.
            Duration duration = Duration.ofMillis(9990);
            Thread.sleep(1000 - System.currentTimeMillis() % 1000);
            Result result = runRound(4, duration, thread -> callers.get(thread).test(thread));
            double maxAdmitted = 50_000 * (algorithm.equals("token-bucket") ? 11 : 10);
            MarkdownTable.printRow(List.of(
                    algorithm,
                    formatInteger(result.callsPerSecond),
                    String.format(Locale.ROOT, "%.1f%%", result.admittedPerSecond * 9.99 / maxAdmitted * 100),
                    formatInteger(readScriptStatistic(redis, "calls") / 9.99)));
            nodes.forEach(Sluice::close);
        }
    }

    private static void measureRedisCosts(RedisServer redis) throws InterruptedException {
        MarkdownTable.printHeader(List.of("request", "µs in Redis"));
        for (String algorithm : List.of("token-bucket", "sliding-window")) {
            for (int threadCount : List.of(32, 1)) {
                redis.runCli("flushall");
                try (Sluice node = createNode(redis, "100/min", algorithm, true)) {
                    IntPredicate call = createSluiceCall(node.guard("r"), 20_000);
                    runRound(32, WARM_UP_DURATION, call);
                    redis.runCli("config", "resetstat");
                    Result result = runRound(threadCount, ROUND_DURATION, call);
                    double calls = result.callsPerSecond * (double) ROUND_DURATION.toSeconds();
                    MarkdownTable.printRow(List.of(
                            "a " + algorithm + " call, from " + threadCount + " threads",
                            formatInteger(readScriptStatistic(redis, "usec") / calls)));
                }
            }
        }
        List<Sluice> nodes = Stream.generate(() -> createNode(redis, "1/s", "sliding-window", false))
                .limit(1000)
                .toList();
        redis.runCli("config", "resetstat");
        long startNanos = System.nanoTime();
        Thread.sleep(5000);
        double perSecond = readScriptStatistic(redis, "calls") * 1e9 / (double) (System.nanoTime() - startNanos);
        MarkdownTable.printRow(List.of(
                "a heartbeat, of " + formatInteger(perSecond) + " per second from 1,000 nodes",
                formatInteger(readScriptStatistic(redis, "usec_per_call"))));
        nodes.forEach(Sluice::close);
    }

    private static Sluice createNode(RedisServer redis, String rate, String algorithm, boolean keyed) {
        Map<String, String> properties = new HashMap<>(Map.of(
                "sluice.cluster.uri", redis.getUri(),
                "sluice.cluster.name", "benchmark",
                "sluice.cluster.timeout", "10s"));
        Map.of(
                        "rate",
                        rate,
                        "algorithm",
                        algorithm,
                        "per",
                        keyed ? "principal" : "",
                        "scope",
                        "cluster",
                        "on-outage",
                        "refuse")
                .forEach((key, value) -> properties.put("sluice.rule.r." + key, value));
        return Sluice.builder().rules(Rules.parse(properties)).build();
    }

    private static IntPredicate createSluiceCall(Guard guard, int keyCount) {
        Call[] calls = IntStream.range(0, keyCount)
                .mapToObj(key -> Call.of("principal", "user" + key))
                .toArray(Call[]::new);
        return _ -> {
            if (guard.tryEnter(pickRandom(calls)) instanceof Permit permit) {
                permit.success();
                return true;
            }
            return false;
        };
    }

    private static <T> T pickRandom(T[] choices) {
        return choices[ThreadLocalRandom.current().nextInt(choices.length)];
    }

    private static Result runRound(int threadCount, Duration duration, IntPredicate call) throws InterruptedException {
        LongAdder calls = new LongAdder();
        LongAdder admitted = new LongAdder();
        long endNanos = System.nanoTime() + duration.toNanos();
        List<Thread> callers = IntStream.range(0, threadCount)
                .mapToObj(thread -> Thread.ofPlatform().start(() -> {
                    while (System.nanoTime() - endNanos < 0) {
                        admitted.add(call.test(thread) ? 1 : 0);
                        calls.increment();
                    }
                }))
                .toList();
        for (Thread caller : callers) {
            caller.join();
        }
        double seconds = (double) duration.toNanos() / 1e9;
        return new Result(calls.doubleValue() / seconds, admitted.doubleValue() / seconds);
    }

    /** Reads one field of Redis's command statistics for {@code EVALSHA}. */
    private static double readScriptStatistic(RedisServer redis, String statistic) {
        MatchResult match = Pattern.compile("cmdstat_evalsha:.*?\\b" + statistic + "=([\\d.]+)")
                .matcher(redis.runCli("info", "commandstats"))
                .results()
                .findFirst()
                .orElseThrow();
        return Double.parseDouble(match.group(1));
    }

    private static String formatInteger(double number) {
        return String.format(Locale.ROOT, "%,.0f", number);
    }
}
