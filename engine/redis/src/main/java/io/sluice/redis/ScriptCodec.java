package io.sluice.redis;

import static io.sluice.redis.ScriptConstants.FAST_PATH_HEADER_BYTES;
import static io.sluice.redis.ScriptConstants.INFINITE_DELAY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.spi.ClusterStore.ConcurrencySlot;
import io.sluice.spi.LocalUsage;
import io.sluice.spi.PermitRequest;
import io.sluice.spi.PermitResponse;
import io.sluice.spi.RateLease;
import io.sluice.spi.UsageReport;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the arguments and decodes the replies of the limiter scripts. Values are bytes and little-endian doubles,
 * which Lua reads with one {@code struct.unpack}; that costs Redis far less than one argument for each number. Encoded
 * times are in microseconds.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is allocated here, with its exact size.
final class ScriptCodec {
    private static final int NO_CONCURRENCY_LIMIT = -1;
    private static final int REQUEST_BYTES = 3 + 9 * Double.BYTES;

    /** Caps {@code max-wait=forever} below the infinite delay, so that a call that never fits does not wait. */
    private static final long MAX_WAIT_MICROS = INFINITE_DELAY / 2;

    /** A decoded duration of at least this is reported as {@link Long#MAX_VALUE} nanoseconds. */
    private static final long INFINITE_THRESHOLD_MICROS = INFINITE_DELAY / 8;

    private static final Rule.RateConfig NO_RATES =
            new Rule.RateConfig(List.of(), Rule.Algorithm.SLIDING_WINDOW, 0, Duration.ZERO, Duration.ZERO, null, false);

    private ScriptCodec() {}

    /** Encodes the header of the fast path, the id of the calling node, and the rule and request for each limiter. */
    static byte[] encodeCall(String nodeId, List<PermitRequest> requests) {
        byte[] encodedNodeId = nodeId.getBytes(UTF_8);
        int byteCount = FAST_PATH_HEADER_BYTES + encodedNodeId.length + 1;
        for (PermitRequest request : requests) {
            byteCount += countRuleBytes(request.limiterKey().rule()) + REQUEST_BYTES;
        }
        ByteBuffer buffer = allocateBuffer(byteCount, 0);
        if (requests.size() == 1) {
            putFastPathHeader(buffer, requests.getFirst());
        }
        buffer.position(FAST_PATH_HEADER_BYTES).put(encodedNodeId).put((byte) 0);
        for (PermitRequest request : requests) {
            putRequest(putRule(buffer, request.limiterKey().rule()), request);
        }
        return buffer.array();
    }

    /** Writes nothing, which leaves a cost of 0, unless an admission of {@code request} only consumes from one rate. */
    private static void putFastPathHeader(ByteBuffer buffer, PermitRequest request) {
        Rule rule = request.limiterKey().rule();
        Rule.RateConfig config = getRateConfig(rule);
        if (config.rates().size() != 1
                || config.algorithm() == Rule.Algorithm.LEAKY_BUCKET
                || config.failuresOnly()
                || config.warmUp().isPositive()
                || rule.concurrency() != null
                || request.dryRun()
                || request.requestedLeaseAmount() > 0
                || request.returnedLease().amount() > 0) {
            return;
        }
        Rate rate = config.rates().getFirst();
        long capacity = config.burst() > 0 ? config.burst() : rate.count();
        if (request.cost() <= capacity) {
            buffer.putDouble((double) request.cost())
                    .put(encodeAlgorithm(config.algorithm()))
                    .putDouble(toMicros(rate.periodNanos()))
                    .putDouble((double) rate.count())
                    .putDouble((double) capacity)
                    .put(encodeBoolean(rule.response().quotaHeaders()));
        }
    }

    static byte[] encodeRule(Rule rule) {
        return putRule(allocateBuffer(countRuleBytes(rule), 0), rule).array();
    }

    private static Rule.RateConfig getRateConfig(Rule rule) {
        return Objects.requireNonNullElse(rule.rateConfig(), NO_RATES);
    }

    private static int countRuleBytes(Rule rule) {
        return 4 + Double.BYTES * (4 + 2 * getRateConfig(rule).rates().size());
    }

    private static ByteBuffer putRule(ByteBuffer buffer, Rule rule) {
        Rule.RateConfig rateConfig = getRateConfig(rule);
        int maxSlots = rule.concurrency() instanceof Rule.Concurrency.Fixed(int limit) ? limit : NO_CONCURRENCY_LIMIT;
        buffer.put(encodeAlgorithm(rateConfig.algorithm()))
                .putDouble((double) rateConfig.burst())
                .putDouble(toMicros(rateConfig.warmUp().toNanos()))
                .putDouble(toMicros(rateConfig.banDuration().toNanos()))
                .putDouble(maxSlots)
                .put(encodeBoolean(rateConfig.failuresOnly()))
                .put(encodeOutagePolicy(rule))
                .put((byte) rateConfig.rates().size());
        for (Rate rate : rateConfig.rates()) {
            buffer.putDouble((double) rate.count()).putDouble(toMicros(rate.periodNanos()));
        }
        return buffer;
    }

    private static void putRequest(ByteBuffer buffer, PermitRequest request) {
        Rule rule = request.limiterKey().rule();
        PermitRequest.QueueState queueState = request.queueState();
        buffer.put(encodeBoolean(request.dryRun()))
                .put(encodeBoolean(rule.mode() != Rule.Mode.SHADOW))
                .put(encodeBoolean(rule.response().quotaHeaders()))
                .putDouble((double) request.cost())
                .putDouble((double) request.requestedLeaseAmount())
                .putDouble(toMicros(queueState.waitedNanos()))
                .putDouble(toMicros(queueState.latenessNanos()))
                .putDouble(Math.min((double) MAX_WAIT_MICROS, toMicros(queueState.maxWaitNanos())))
                .putDouble((double) queueState.queuedCost());
        putLease(buffer, request.returnedLease());
    }

    static byte[] encodeRefund(long timestamp, long cost, boolean refund, RateLease lease) {
        ByteBuffer buffer = allocateBuffer(1, 5)
                .putDouble((double) timestamp)
                .putDouble((double) cost)
                .put(encodeBoolean(refund));
        return putLease(buffer, lease).array();
    }

    static byte[] encodeUsage(LocalUsage usage) {
        ByteBuffer buffer =
                allocateBuffer(0, 1 + usage.consumed().size()).putDouble(toMicros(usage.remainingBanNanos()));
        usage.consumed().forEach(amount -> buffer.putDouble(amount.doubleValue()));
        return buffer.array();
    }

    /** Rounds each age down, so that no usage expires early. */
    static byte[] encodeCharges(UsageReport.KeyUsage usage) {
        ByteBuffer buffer =
                allocateBuffer(0, 1 + 2 * usage.charges().size()).putDouble(toMicros(usage.remainingBanNanos()));
        for (UsageReport.Charge charge : usage.charges()) {
            buffer.putDouble((double) NANOSECONDS.toMicros(charge.ageNanos())).putDouble((double) charge.cost());
        }
        return buffer.array();
    }

    /** Decodes the responses to one call. Calls {@code slotFactory} with the index of each granted request. */
    static List<PermitResponse> decodeResponses(byte[] reply, IntFunction<@Nullable ConcurrencySlot> slotFactory) {
        ByteBuffer buffer = ByteBuffer.wrap(reply).order(ByteOrder.LITTLE_ENDIAN);
        List<PermitResponse> responses = new ArrayList<>(1);
        while (buffer.hasRemaining()) {
            responses.add(decodeResponse(buffer, () -> slotFactory.apply(responses.size())));
        }
        return responses;
    }

    private static PermitResponse decodeResponse(ByteBuffer buffer, Supplier<@Nullable ConcurrencySlot> slotFactory) {
        int rateCount = Byte.toUnsignedInt(buffer.get());
        boolean granted = buffer.get() == 1;
        PermitResponse.Constraint constraint = ScriptConstants.CONSTRAINTS.get(buffer.get());
        boolean delayFinal = buffer.get() == 1;
        long delayNanos = readNanos(buffer);
        long timestamp = readLong(buffer);
        RateLease lease = new RateLease(readLong(buffer), readLong(buffer), 0);
        long remoteQueuedCost = readLong(buffer);
        long heldSlotCount = readLong(buffer);
        long remainingBanNanos = readNanos(buffer);
        List<PermitResponse.RateUsage> rateUsages = new ArrayList<>(1);
        while (rateUsages.size() < rateCount) {
            rateUsages.add(new PermitResponse.RateUsage(
                    readLong(buffer), readLong(buffer), readLong(buffer), readNanos(buffer)));
        }
        PermitResponse.Grant grant = granted ? new PermitResponse.Grant(timestamp, slotFactory.get(), lease) : null;
        return new PermitResponse(
                grant,
                constraint,
                delayNanos,
                delayFinal,
                remainingBanNanos,
                remoteQueuedCost,
                heldSlotCount,
                rateUsages);
    }

    private static ByteBuffer putLease(ByteBuffer buffer, RateLease lease) {
        return buffer.putDouble((double) lease.id())
                .putDouble((double) lease.amount())
                .putDouble((double) lease.consumed());
    }

    private static byte encodeAlgorithm(Rule.Algorithm algorithm) {
        return switch (algorithm) {
            case SLIDING_WINDOW -> ScriptConstants.SLIDING_WINDOW;
            case TOKEN_BUCKET -> ScriptConstants.TOKEN_BUCKET;
            case LEAKY_BUCKET -> ScriptConstants.LEAKY_BUCKET;
            case FIXED_WINDOW -> ScriptConstants.FIXED_WINDOW;
        };
    }

    private static byte encodeOutagePolicy(Rule rule) {
        return switch (rule.sharedScope()) {
            case CLUSTER_OR_ADMIT -> ScriptConstants.ON_OUTAGE_ADMIT;
            case CLUSTER_OR_SPLIT -> ScriptConstants.ON_OUTAGE_SPLIT;
            case null, default -> ScriptConstants.ON_OUTAGE_REJECT;
        };
    }

    private static byte encodeBoolean(boolean value) {
        return (byte) (value ? 1 : 0);
    }

    private static ByteBuffer allocateBuffer(int byteCount, int doubleCount) {
        return ByteBuffer.allocate(byteCount + Double.BYTES * doubleCount).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Rounds up, so that an encoded period is never shorter than the rule's. */
    private static double toMicros(long nanos) {
        return (double) Math.ceilDiv(nanos, 1000);
    }

    private static long readLong(ByteBuffer buffer) {
        return (long) buffer.getDouble();
    }

    private static long readNanos(ByteBuffer buffer) {
        double micros = buffer.getDouble();
        return micros >= (double) INFINITE_THRESHOLD_MICROS ? Long.MAX_VALUE : 1000 * (long) Math.ceil(micros);
    }
}
