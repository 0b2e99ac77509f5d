package io.sluice.redis;

import static io.sluice.redis.LuaScript.readSource;

import io.sluice.redis.LuaScript.Invocation;
import io.sluice.spi.LimiterKey;
import io.sluice.spi.LocalUsage;
import io.sluice.spi.PermitRequest;
import io.sluice.spi.RateLease;
import io.sluice.spi.UsageReport;
import java.util.ArrayList;
import java.util.List;

/** Assembles the scripts that operate on limiter states, and binds their keys and arguments. */
final class LimiterScripts {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private final RedisKeys redisKeys;
    private final LuaScript acquireScript;
    private final LuaScript refundScript;
    private final LuaScript importUsageScript;
    private final LuaScript chargeUsageScript;
    private final LuaScript resetKeyScript;

    /** Creates the scripts. {@code clockSource} is Lua code that sets {@code now} to the time in microseconds. */
    LimiterScripts(String clockSource, RedisKeys redisKeys) {
        this.redisKeys = redisKeys;
        String baseSource = clockSource + readSource("algorithms.lua", "storage.lua");
        String stateSource = readSource(
                "arguments.lua",
                "rates.lua",
                "warm-up.lua",
                "pending-calls.lua",
                "rule-versions.lua",
                "bans.lua",
                "legacy-nodes.lua",
                "state-codec.lua",
                "limiter-state.lua");
        // Redis creates the closures of a script on every run, so the general path is created only if a call needs it.
        acquireScript = LuaScript.of(baseSource
                + readSource("responses.lua", "fast-path.lua")
                + "local function createGeneralPath()\n"
                + stateSource
                + readSource("membership.lua", "general-path.lua")
                + "end\n"
                + readSource("acquire.lua"));
        refundScript = LuaScript.of(baseSource + stateSource + readSource("refund.lua"));
        importUsageScript = LuaScript.of(baseSource + stateSource + readSource("import-usage.lua"));
        chargeUsageScript = LuaScript.of(baseSource + stateSource + readSource("charge-usage.lua"));
        resetKeyScript = LuaScript.of(clockSource + readSource("reset-key.lua"));
    }

    static boolean needsSlot(PermitRequest request) {
        return request.limiterKey().rule().concurrency() != null;
    }

    /**
     * Binds one call. Its reply is for {@link ScriptCodec#decodeResponses}.
     *
     * @param stateKeys the Redis key of each request's limiter state
     * @param slotToken empty unless a request needs a slot
     */
    Invocation bindAcquire(String nodeId, List<PermitRequest> requests, List<String> stateKeys, String slotToken) {
        byte[] encodedCall = ScriptCodec.encodeCall(nodeId, requests);
        if (slotToken.isEmpty()) {
            return acquireScript.bindBatchable(stateKeys, List.of(encodedCall));
        }
        List<String> keys = new ArrayList<>();
        for (int i = 0; i < requests.size(); i++) {
            keys.add(stateKeys.get(i));
            if (needsSlot(requests.get(i))) {
                keys.addAll(List.of(
                        RedisKeys.buildSlotsKey(stateKeys.get(i)),
                        redisKeys.getNodesKey(),
                        redisKeys.getSharesKey(),
                        redisKeys.getExpectedWeightKey()));
            }
        }
        return acquireScript.bindBatchable(keys, List.of(encodedCall, slotToken));
    }

    /** Binds the refund or confirmation of {@code cost}, which may be 0, and the reconciliation of {@code lease}. */
    Invocation bindRefund(LimiterKey limiterKey, long timestamp, long cost, boolean refund, RateLease lease) {
        return bindUpdate(refundScript, limiterKey, ScriptCodec.encodeRefund(timestamp, cost, refund, lease));
    }

    Invocation bindImportUsage(LimiterKey limiterKey, LocalUsage usage) {
        return bindUpdate(importUsageScript, limiterKey, ScriptCodec.encodeUsage(usage));
    }

    Invocation bindChargeUsage(UsageReport report) {
        List<String> keys = new ArrayList<>();
        List<Object> arguments = new ArrayList<>();
        for (UsageReport.KeyUsage usage : report.keyUsages()) {
            keys.add(redisKeys.buildStateKey(usage.limiterKey()));
            arguments.add(ScriptCodec.encodeRule(usage.limiterKey().rule()));
            arguments.add(ScriptCodec.encodeCharges(usage));
        }
        keys.add(redisKeys.buildReportKey(report.reporterId()));
        arguments.add(report.sequenceNumber());
        arguments.add(Math.max(1, Math.ceilDiv(report.retentionNanos(), NANOS_PER_MILLI)));
        return chargeUsageScript.bind(keys, arguments);
    }

    Invocation bindResetKey(LimiterKey limiterKey) {
        return resetKeyScript.bind(
                List.of(redisKeys.buildStateKey(limiterKey), redisKeys.getLastResetKey()),
                List.of(SlotRegistry.SLOT_TTL_MILLIS));
    }

    private Invocation bindUpdate(LuaScript script, LimiterKey limiterKey, byte[] encodedUpdate) {
        return script.bind(
                List.of(redisKeys.buildStateKey(limiterKey)),
                List.of(ScriptCodec.encodeRule(limiterKey.rule()), encodedUpdate));
    }
}
