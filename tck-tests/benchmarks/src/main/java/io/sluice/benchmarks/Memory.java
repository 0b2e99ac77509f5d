package io.sluice.benchmarks;

import static io.sluice.benchmarks.peers.SluiceCalls.completeIfAdmitted;

import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.benchmarks.peers.KeyPattern;
import io.sluice.benchmarks.peers.SluiceCalls;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Measures the retained heap per key, and per resource against Sentinel. {@link Arguments} select sections. */
public final class Memory {
    private static final int RESOURCE_COUNT = 5000;
    private static final int KEY_COUNT = 100_000;
    private static final int CALLS_PER_MINUTE = 5;
    private static final String RATE = "rate=" + CALLS_PER_MINUTE + "/min";

    /** Sentinel allocates each resource's one-minute statistics gradually, over that minute. */
    private static final int ACTIVE_SECONDS = 62;

    private Memory() {}

    private enum Section {
        KEYS,
        RESOURCES
    }

    public static void main(String[] arguments) throws Exception {
        Arguments.requireKnownNames(arguments, Section.values());
        List<Section> sections = Arguments.selectConstants(Section.values(), arguments);
        // Class initialization would otherwise be attributed to the first row.
        exhaustKeys("ip", 10, Memory::createIpv4Key, new AtomicLong()).close();
        MarkdownTable.printHeader(List.of("retained heap", "bytes", "per key or resource"));
        if (sections.contains(Section.KEYS)) {
            measureKeys();
        }
        if (sections.contains(Section.RESOURCES)) {
            printRow("Sluice, 5,000 active resources with a rate each", Memory::populateSluice, RESOURCE_COUNT);
            SphU.entry("started").exit();
            printRow("Sentinel, the same", Memory::populateSentinel, RESOURCE_COUNT);
        }
        System.exit(0);
    }

    private static void measureKeys() throws Exception {
        IntFunction<String> userKeys = KeyPattern.UNIFORM::createKey;
        printExhaustedRow(
                "100,000 keys such as `user-12345` at `5/min`, all exhausted", "principal", KEY_COUNT, userKeys);
        printExhaustedRow("the same with IPv4 addresses", "ip", KEY_COUNT, Memory::createIpv4Key);
        printExhaustedRow(
                "the same with e-mail addresses", "principal", KEY_COUNT, i -> "first.last" + i + "@example.com");
        printExhaustedRow("the same with UUIDs", "principal", KEY_COUNT, KeyPattern.UUIDS::createKey);
        printExhaustedRow("1,000,000 keys at `5/min`, all exhausted", "principal", 1_000_000, userKeys);
        printRow(
                "1,000,000 expired keys, after 2,000,000 calls with one other key",
                () -> expireKeys(1_000_000),
                1_000_000);
        printRow("1,000,000 distinct keys, `max-keys=100000`", () -> overflowTable(1_000_000, 0), KEY_COUNT);
        printRow("10,000,000 distinct keys, `max-keys=100000`", () -> overflowTable(10_000_000, 0), KEY_COUNT);
        printRow("200,000 keys of 8 KiB, `max-keys=100000`", () -> overflowTable(200_000, 8192), KEY_COUNT);
    }

    private static void printExhaustedRow(String title, String attribute, int keyCount, IntFunction<String> keyFactory)
            throws Exception {
        printRow(title, () -> exhaustKeys(attribute, keyCount, keyFactory, new AtomicLong()), keyCount);
    }

    private static void printRow(String title, Callable<Object> populate, int count) throws Exception {
        long initialBytes = readUsedHeapBytes();
        Object retained = populate.call();
        long bytes;
        try {
            bytes = readUsedHeapBytes() - initialBytes;
        } finally {
            Reference.reachabilityFence(retained);
        }
        MarkdownTable.printRow(
                List.of(title, MarkdownTable.formatCount(bytes), MarkdownTable.formatCount(bytes / count)));
    }

    /**
     * Consumes the whole rate of each key, in calls that are seconds apart, and verifies that one more call is rejected.
     * Each call creates its key, so only the engine retains any text.
     */
    private static Sluice exhaustKeys(
            String attribute, int keyCount, IntFunction<String> keyFactory, AtomicLong nowNanos) {
        Sluice sluice = SluiceCalls.createEngine(Sluice.builder().ticker(nowNanos::get), RATE + "; per=" + attribute);
        Guard guard = sluice.guard(SluiceCalls.RESOURCE);
        long nanosBetweenCalls = Duration.ofSeconds(5).toNanos() / keyCount;
        for (int callIndex = 0; callIndex <= CALLS_PER_MINUTE; callIndex++) {
            for (int i = 0; i < keyCount; i++) {
                nowNanos.addAndGet(nanosBetweenCalls);
                String key = keyFactory.apply(i);
                boolean wasAdmitted = completeIfAdmitted(guard.tryEnter(Call.of(attribute, key)));
                if (wasAdmitted != (callIndex < CALLS_PER_MINUTE)) {
                    throw new IllegalStateException(
                            "Unexpected wasAdmitted=" + wasAdmitted + " for key=" + key + ", callIndex=" + callIndex);
                }
            }
        }
        return sluice;
    }

    private static Sluice expireKeys(int keyCount) {
        AtomicLong nowNanos = new AtomicLong();
        Sluice sluice = exhaustKeys("principal", keyCount, KeyPattern.UNIFORM::createKey, nowNanos);
        nowNanos.addAndGet(Duration.ofMinutes(2).toNanos());
        Guard guard = sluice.guard(SluiceCalls.RESOURCE);
        for (int i = 0; i < 2 * keyCount; i++) {
            nowNanos.addAndGet(1000);
            completeIfAdmitted(guard.tryEnter(Call.of("principal", "other")));
        }
        return sluice;
    }

    /** Makes one call with each key. The ticker stands still, so that no key expires. */
    private static Sluice overflowTable(int keyCount, int paddingLength) {
        Sluice sluice = SluiceCalls.createEngine(
                Sluice.builder().ticker(() -> 0), RATE + "; per=principal; max-keys=" + KEY_COUNT);
        Guard guard = sluice.guard(SluiceCalls.RESOURCE);
        String prefix = "user-" + "x".repeat(paddingLength);
        for (int i = 0; i < keyCount; i++) {
            completeIfAdmitted(guard.tryEnter(Call.of("principal", prefix + i)));
        }
        return sluice;
    }

    private static String createIpv4Key(int index) {
        return "198." + (18 + (index >> 16)) + "." + ((index >> 8) & 255) + "." + (index & 255);
    }

    private static Sluice populateSluice() throws Exception {
        var properties = createResourceNames().stream()
                .collect(Collectors.toMap(name -> "sluice.rule." + name + ".rate", _ -> "100/s"));
        Sluice sluice = Sluice.builder().rules(Rules.parse(properties)).build();
        callResourcesRepeatedly(name -> completeIfAdmitted(sluice.guard(name).tryEnter()));
        return sluice;
    }

    private static Object populateSentinel() throws Exception {
        FlowRuleManager.loadRules(createResourceNames().stream()
                .map(name -> new FlowRule(name).setCount(100))
                .toList());
        callResourcesRepeatedly(name -> SphU.entry(name).exit());
        return FlowRuleManager.class;
    }

    private interface ResourceCaller {
        void callResource(String resource) throws BlockException;
    }

    private static void callResourcesRepeatedly(ResourceCaller caller) throws BlockException, InterruptedException {
        for (int halfSecond = 0; halfSecond < 2 * ACTIVE_SECONDS; halfSecond++) {
            for (String name : createResourceNames()) {
                caller.callResource(name);
            }
            Thread.sleep(Duration.ofMillis(500));
        }
    }

    private static List<String> createResourceNames() {
        return IntStream.range(0, RESOURCE_COUNT).mapToObj(i -> "resource-" + i).toList();
    }

    private static long readUsedHeapBytes() {
        System.gc();
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
