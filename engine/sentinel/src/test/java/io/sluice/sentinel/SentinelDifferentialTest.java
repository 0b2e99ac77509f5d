package io.sluice.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import com.alibaba.csp.sentinel.AsyncEntry;
import com.alibaba.csp.sentinel.EntryType;
import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.context.ContextUtil;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.block.authority.AuthorityRule;
import com.alibaba.csp.sentinel.slots.block.authority.AuthorityRuleManager;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRule;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRuleManager;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import com.alibaba.csp.sentinel.slots.block.flow.param.ParamFlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.param.ParamFlowRuleManager;
import com.alibaba.csp.sentinel.slots.system.SystemRule;
import com.alibaba.csp.sentinel.slots.system.SystemRuleManager;
import com.alibaba.csp.sentinel.util.TimeUtil;
import com.alibaba.fastjson.JSON;
import io.sluice.Call;
import io.sluice.Outcome;
import io.sluice.Permit;
import io.sluice.Sluice;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the real Sentinel and Sluice with the same file, clock and call sequence, and compares every decision. */
class SentinelDifferentialTest {
    /** Sentinel's one-second window has two buckets, so its count is exact only at a bucket boundary. */
    private static final int BUCKET_MILLIS = 500;

    private static final int MAX_WINDOW_MILLIS = 1_000_000;

    private final Random random = new Random(1);
    private final Sluice sluice = Sluice.builder()
            .ticker(() -> TimeUtil.currentTimeMillis() * 1_000_000)
            .build();
    private final List<Boolean> sentinelDecisions = new ArrayList<>();
    private final List<Boolean> sluiceDecisions = new ArrayList<>();
    private final Queue<Consumer<Boolean>> inFlightCalls = new ArrayDeque<>();

    @BeforeEach
    void alignClockWithAllWindows() {
        TimeUtil.MILLIS.updateAndGet(now -> (now / MAX_WINDOW_MILLIS + 2) * MAX_WINDOW_MILLIS);
    }

    @AfterEach
    void clearRules() {
        finishAllCalls(false);
        sluice.close();
        FlowRuleManager.loadRules(List.of());
        DegradeRuleManager.loadRules(List.of());
        AuthorityRuleManager.loadRules(List.of());
        ParamFlowRuleManager.loadRules(List.of());
        SystemRuleManager.loadRules(List.of());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{resource:'a',count:5},{resource:'b',count:2.5}",
                "{resource:'a',count:0},{resource:'b',count:0.5},{resource:'c',count:3}",
                "{resource:'a',count:6},{resource:'a',limitApp:'x',count:3},{resource:'a',limitApp:'other',count:1}",
                "{resource:'a',count:4,strategy:1,refResource:'b'}",
                "{resource:'a',count:2,strategy:2,refResource:'front'}",
                "{resource:'a|b.*',regex:true,count:3}"
            })
    void flowRule_rate_matchesSentinel(String entries) {
        loadRules(entries, FlowRule.class, FlowRuleManager::loadRules);
        sendBursts(BUCKET_MILLIS);
        assertSameDecisions();
    }

    @Test
    void flowRule_pacing_matchesSentinel() {
        // With a maximum wait of 1 ms and arrivals at multiples of 10 ms, Sentinel never sleeps.
        loadRules(
                "{resource:'a',count:10,controlBehavior:2,maxQueueingTimeMs:1}",
                FlowRule.class,
                FlowRuleManager::loadRules);
        for (int i = 0; i < 1000; i++) {
            sendCall("a", "", null);
            finishAllCalls(false);
            advanceMillis(10 * random.nextInt(12));
        }
        assertSameDecisions();
    }

    @Test
    void flowRule_concurrency_matchesSentinel() {
        loadRules(
                "{resource:'a',grade:0,count:5},{resource:'a',grade:0,count:2,limitApp:'other'}",
                FlowRule.class,
                FlowRuleManager::loadRules);
        for (int i = 0; i < 1000; i++) {
            sendCall("a", pickRandom("", "x", "y"), null);
            if (random.nextBoolean() && !inFlightCalls.isEmpty()) {
                inFlightCalls.remove().accept(false);
            }
        }
        assertSameDecisions();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "grade:1,count:0.5,minRequestAmount:4",
                "grade:1,count:0,minRequestAmount:3",
                "grade:2,count:3",
                "grade:0,count:20,slowRatioThreshold:0.5,minRequestAmount:4",
                "grade:0,count:20,slowRatioThreshold:0,minRequestAmount:1"
            })
    void degradeRule_anyGrade_matchesSentinel(String fields) {
        loadRules(
                "{resource:'a',timeWindow:2,statIntervalMs:" + MAX_WINDOW_MILLIS + "," + fields + "}",
                DegradeRule.class,
                DegradeRuleManager::loadRules);
        for (int i = 0; i < 1000; i++) {
            sendCall("a", "", null);
            advanceMillis(19 + random.nextInt(4));
            // A slow-call rule gets no failures: a probe that throws is a documented difference.
            finishAllCalls(!fields.startsWith("grade:0") && random.nextInt(10) < 6);
            advanceMillis(100 * random.nextInt(8));
        }
        assertSameDecisions();
    }

    @Test
    void authorityRule_namedCallers_matchesSentinel() {
        loadRules(
                "{resource:'a',limitApp:'x,y'},{resource:'b',limitApp:'y,z',strategy:1}",
                AuthorityRule.class,
                AuthorityRuleManager::loadRules);
        for (String caller : List.of("x", "y", "z", "X", "xy")) {
            sendCall("a", caller, null);
            sendCall("b", caller, null);
        }
        sendCall("b", "", null);
        assertSameDecisions();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{resource:'a',paramIdx:0,count:2},{resource:'b',paramIdx:0,count:1,burstCount:1}",
                "{resource:'a',paramIdx:0,count:1,paramFlowItemList:[{object:'1',classType:'int',count:3},"
                        + "{object:'2',classType:'int',count:0}]}"
            })
    void hotParameterRule_bursts_matchesSentinel(String entries) {
        loadRules(entries, ParamFlowRule.class, ParamFlowRuleManager::loadRules);
        // Sentinel refills in discrete steps, so the two agree only if the bucket is full before each burst.
        sendBursts(5 * BUCKET_MILLIS);
        assertSameDecisions();
    }

    @Test
    void systemRule_qps_matchesSentinel() {
        loadRules("{qps:7,avgRt:-1}", SystemRule.class, SystemRuleManager::loadRules);
        for (int i = 0; i < 1000; i++) {
            sendCall(pickRandom("/a", "/b"), "", null);
            finishAllCalls(false);
            advanceMillis(random.nextInt(6) == 0 ? BUCKET_MILLIS : 0);
        }
        assertSameDecisions();
    }

    @Test
    void flowRule_burstAcrossSecondBoundary_onlySluiceRejects() {
        loadRules("{resource:'a',count:2}", FlowRule.class, FlowRuleManager::loadRules);
        advanceMillis(BUCKET_MILLIS - 1);
        sendCall("a", "", null);
        sendCall("a", "", null);
        advanceMillis(BUCKET_MILLIS + 1);
        sendCall("a", "", null);

        assertThat(sentinelDecisions).containsExactly(true, true, true);
        assertThat(sluiceDecisions).containsExactly(true, true, false);
    }

    @Test
    void allowList_anonymousCaller_onlySluiceRejects() {
        loadRules("{resource:'a',limitApp:'x'}", AuthorityRule.class, AuthorityRuleManager::loadRules);
        sendCall("a", "", null);

        assertThat(sentinelDecisions).containsExactly(true);
        assertThat(sluiceDecisions).containsExactly(false);
    }

    private <T> void loadRules(String entries, Class<T> type, Consumer<List<T>> sentinelLoader) {
        String json = "[" + entries.replaceAll("([{,])(\\w+):", "$1'$2':").replace('\'', '"') + "]";
        sentinelLoader.accept(JSON.parseArray(json, type));
        sluice.load(RuleFileFixtures.readJsonWithoutCluster(json));
    }

    private void sendBursts(int gapMillis) {
        for (int i = 0; i < 200; i++) {
            for (int remainingCalls = random.nextInt(25); remainingCalls > 0; remainingCalls--) {
                int argument = random.nextInt(4);
                sendCall(
                        pickRandom("a", "a", "b", "c"), pickRandom("", "x", "y", "z"), argument == 0 ? null : argument);
                finishAllCalls(false);
            }
            advanceMillis(gapMillis * (1 + random.nextInt(2)));
        }
    }

    private void sendCall(String resource, String caller, Integer argument) {
        String via = pickRandom("front", "back");
        ContextUtil.enter(via, caller);
        try {
            AsyncEntry entry = SphU.asyncEntry(resource, EntryType.IN, 1, new Object[] {argument});
            sentinelDecisions.add(true);
            enterSluice(resource, caller, argument, via, failed -> {
                entry.setError(failed ? new IllegalStateException() : null);
                entry.exit();
            });
        } catch (BlockException _) {
            sentinelDecisions.add(false);
            enterSluice(resource, caller, argument, via, _ -> {});
        } finally {
            ContextUtil.exit();
        }
    }

    private void enterSluice(
            String resource, String caller, Integer argument, String via, Consumer<Boolean> exitSentinel) {
        Call call = Call.of("caller", caller.isEmpty() ? null : caller)
                .and("arg:0", argument)
                .and("via", via);
        var decision = sluice.guard(resource).tryEnter(call);
        sluiceDecisions.add(decision instanceof Permit);
        if (decision instanceof Permit permit) {
            inFlightCalls.add(
                    exitSentinel.andThen(failed -> permit.finish(failed ? Outcome.FAILURE : Outcome.SUCCESS)));
        } else {
            exitSentinel.accept(false);
        }
    }

    private void finishAllCalls(boolean failed) {
        while (!inFlightCalls.isEmpty()) {
            inFlightCalls.remove().accept(failed);
        }
    }

    private String pickRandom(String... values) {
        return values[random.nextInt(values.length)];
    }

    private static void advanceMillis(int millis) {
        TimeUtil.MILLIS.addAndGet(millis);
    }

    private void assertSameDecisions() {
        assertThat(sentinelDecisions).contains(true, false);
        for (int i = 0; i < sentinelDecisions.size(); i++) {
            assertThat(sluiceDecisions.get(i)).as("call %d is admitted", i).isEqualTo(sentinelDecisions.get(i));
        }
    }
}
