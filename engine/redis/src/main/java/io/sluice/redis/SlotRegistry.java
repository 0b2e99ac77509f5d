package io.sluice.redis;

import io.sluice.spi.ClusterStore.ConcurrencySlot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The concurrency slots that this node holds. In Redis each is a token with a TTL, which heartbeats write
 * again. So a long call keeps its slot, the slots of a failed node expire, and a Redis that lost them gets them back.
 *
 * <p>The monitor of this object guards all collections.
 */
final class SlotRegistry {
    static final int SLOT_TTL_MILLIS = 5000;

    /** Bounds the work of one heartbeat. A node that renews more slots sends several heartbeats in one interval. */
    static final int MAX_SLOTS_PER_HEARTBEAT = 1000;

    /** Up to this many slots are all renewed in every interval. More are renewed in turn, to limit the load on Redis. */
    private static final int MIN_SLOTS_PER_INTERVAL = 25_000;

    /** Every slot is renewed within this many intervals, which is well within its TTL. */
    private static final int MAX_INTERVALS_PER_RENEWAL = 4;

    private final LuaScript releaseScript = LuaScript.of(LuaScript.readSource("release-slot.lua"));
    private final String nodeId;
    private final AtomicLong tokenCounter = new AtomicLong();

    /** In the order of their last renewal. */
    private final SequencedSet<Slot> heldSlots = new LinkedHashSet<>();

    /** The slots whose request is written and has no response yet, each with whether a heartbeat has reported it. */
    private final Map<Slot, Boolean> requestedSlots = new HashMap<>();

    /** The held slots that no heartbeat has written to Redis yet, so that their release needs no request. */
    private final Set<Slot> unreportedSlots = new HashSet<>();

    /**
     * The slots that Redis may still count because a release or a response was lost. The next heartbeat releases them.
     */
    private final Set<Slot> orphanedSlots = new HashSet<>();

    /** Has two elements while a reload replaces the connection. Either may have renewed a slot, so both release it. */
    private final Set<ConnectionManager> connectionManagers = new HashSet<>();

    private record Slot(String redisKey, String token) {}

    /**
     * The Redis keys and tokens of {@code heldSlotCount} held slots, followed by those of the requested slots.
     *
     * @param complete whether Redis has every slot of this node after this report, even if it had lost them
     */
    record Report(List<String> redisKeys, List<String> tokens, int heldSlotCount, boolean complete) {
        static final Report EMPTY = new Report(List.of(), List.of(), 0, true);
    }

    /** The renewal of slots in one heartbeat interval, as a sequence of reports. */
    final class Renewal {
        private final boolean restoring;
        private @Nullable List<Slot> remainingSlots;

        private Renewal(boolean restoring) {
            this.restoring = restoring;
        }

        /**
         * Creates the next report. The event loop calls it immediately before it writes the heartbeat, so a heartbeat
         * cannot follow the release of a slot and restore it.
         */
        Report createNextReport() {
            synchronized (SlotRegistry.this) {
                boolean first = remainingSlots == null;
                if (remainingSlots == null) {
                    remainingSlots = selectSlots(restoring);
                }
                List<Slot> slots = new ArrayList<>();
                int reportSize = Math.min(MAX_SLOTS_PER_HEARTBEAT, remainingSlots.size());
                for (Slot slot : remainingSlots.subList(0, reportSize)) {
                    if (heldSlots.contains(slot)) {
                        unreportedSlots.remove(slot);
                        slots.add(slot);
                    }
                }
                remainingSlots = remainingSlots.subList(reportSize, remainingSlots.size());
                int heldSlotCount = slots.size();
                boolean complete = (first || restoring) && remainingSlots.isEmpty();
                if (complete) {
                    requestedSlots.replaceAll((_, _) -> true);
                    slots.addAll(requestedSlots.keySet());
                }
                return new Report(
                        slots.stream().map(Slot::redisKey).toList(),
                        slots.stream().map(Slot::token).toList(),
                        heldSlotCount,
                        complete);
            }
        }

        boolean isRestoring() {
            return restoring;
        }

        /** Returns the number of reports that remain, or 1 before the first. */
        int countRemainingReports() {
            synchronized (SlotRegistry.this) {
                return remainingSlots == null ? 1 : Math.ceilDiv(remainingSlots.size(), MAX_SLOTS_PER_HEARTBEAT);
            }
        }
    }

    SlotRegistry(String nodeId) {
        this.nodeId = nodeId;
    }

    synchronized void attachConnection(ConnectionManager connectionManager) {
        connectionManagers.add(connectionManager);
    }

    synchronized void detachConnection(ConnectionManager connectionManager) {
        connectionManagers.remove(connectionManager);
    }

    String createToken() {
        return nodeId + ":" + tokenCounter.incrementAndGet();
    }

    /** Registers a request as it is written, so that a heartbeat that Redis runs after it can restore its slot. */
    synchronized void registerRequest(String redisKey, String token) {
        requestedSlots.put(new Slot(redisKey, token), false);
    }

    synchronized ConcurrencySlot registerGrantedSlot(String redisKey, String token) {
        Slot slot = new Slot(redisKey, token);
        requestedSlots.remove(slot);
        return registerSlot(slot);
    }

    /** Releases the slot of a request that ended without a grant, if Redis may count it. */
    synchronized void completeRequest(String redisKey, String token, boolean failed) {
        Slot slot = new Slot(redisKey, token);
        if (requestedSlots.remove(slot) instanceof Boolean reported) {
            if (failed) {
                markOrphaned(slot);
            } else if (reported) {
                sendRelease(slot);
            }
        }
    }

    /** Registers the slot of a call that was admitted without Redis. A later heartbeat reports it. */
    synchronized ConcurrencySlot registerLocalSlot(String redisKey) {
        Slot slot = new Slot(redisKey, createToken());
        unreportedSlots.add(slot);
        return registerSlot(slot);
    }

    /** Starts the renewal of the slots that are due, or of all slots if Redis may have lost them. */
    Renewal startRenewal(boolean restoring) {
        return new Renewal(restoring);
    }

    synchronized void releaseOrphanedSlots() {
        List<Slot> pendingReleases = List.copyOf(orphanedSlots);
        orphanedSlots.clear();
        pendingReleases.forEach(this::sendRelease);
    }

    /** Returns the slots to renew in this interval, and moves them to the end of the order. */
    private synchronized List<Slot> selectSlots(boolean all) {
        int slotCount = Math.max(MIN_SLOTS_PER_INTERVAL, Math.ceilDiv(heldSlots.size(), MAX_INTERVALS_PER_RENEWAL));
        if (all || slotCount >= heldSlots.size()) {
            return List.copyOf(heldSlots);
        }
        List<Slot> slots = heldSlots.stream().limit(slotCount).toList();
        slots.forEach(heldSlots::addLast);
        return slots;
    }

    /** Schedules the release of a slot that Redis may count although no call on this node holds it. */
    private synchronized void markOrphaned(Slot slot) {
        orphanedSlots.add(slot);
    }

    private ConcurrencySlot registerSlot(Slot slot) {
        heldSlots.add(slot);
        return () -> releaseSlot(slot);
    }

    private synchronized void releaseSlot(Slot slot) {
        if (heldSlots.remove(slot) && !unreportedSlots.remove(slot)) {
            sendRelease(slot);
        }
    }

    /** A release can precede calls that have no response yet, since they are concurrent with it. */
    private void sendRelease(Slot slot) {
        LuaScript.Invocation invocation = releaseScript.bindBatchable(List.of(slot.redisKey), List.of(slot.token));
        for (ConnectionManager connectionManager : connectionManagers) {
            var _ = connectionManager.sendWithPriority(invocation).whenComplete((_, failure) -> {
                if (failure != null) {
                    markOrphaned(slot);
                }
            });
        }
    }
}
