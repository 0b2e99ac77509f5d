package io.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Decision;
import io.sluice.Permit;
import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.model.Calls;
import io.sluice.model.ConcurrentRunner;
import io.sluice.redis.FaultInjectingStore.ReportFault;
import io.sluice.redis.SimulatedCluster.Node;
import io.sluice.servers.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Runs random calls, rolling deploys, outages and restarts on three nodes, and checks each decision against the list of
 * all admitted calls. The bounds are those of "Outages" in {@code docs/cluster.md}.
 *
 * <p>Both rules change with each deploy. The rule {@code total} never rejects, and has a period of a minute or a day. Its
 * daily usage in Redis must equal the number of admitted calls that no restart has lost.
 */
final class DeploymentModel implements AutoCloseable {
    private static final int NODE_COUNT = 3;
    private static final long MINUTE_NANOS = Duration.ofMinutes(1).toNanos();
    private static final List<String> GREEDY_USERS = List.of("greedy-1", "greedy-2");

    /** Makes three calls a minute, on the nodes in turn, which is within every version's limits and shares. */
    private static final String PACED_USER = "paced";

    private static final long PACED_INTERVAL_NANOS = MINUTE_NANOS / 3;

    private final RedisServer redis;
    private final SimulatedCluster cluster;
    private final Random random;
    private final List<Version> versions = new ArrayList<>();
    private final List<NodeProcess> processes = new ArrayList<>();
    private final List<Admission> admissions = new ArrayList<>();

    /** The nodes that the current deploy has not reached yet. */
    private final List<Integer> deployOrder = new ArrayList<>();

    private Version deployedVersion;
    private int pacedCallCount;

    private record Rate(int count, int minutes) {
        long getPeriodNanos() {
            return minutes * MINUTE_NANOS;
        }
    }

    private record Version(String algorithm, List<Rate> rates, String onOutage, String totalPeriod) {
        String[] toProperties() {
            return new String[] {
                "r.rate="
                        + rates.stream()
                                .map(rate -> rate.count + "/" + rate.minutes + "min")
                                .collect(Collectors.joining(",")),
                "r.algorithm=" + algorithm,
                "r.per=principal",
                "r.on-outage=" + onOutage,
                "total.resource=r",
                "total.rate=1000000/" + totalPeriod,
                "total.algorithm=fixed-window",
                "total.on-outage=admit",
                "total.response.quota-headers=true"
            };
        }
    }

    /** One run of a node, from its start to its restart. */
    private static final class NodeProcess {
        final Node node;

        /** By user, the end of the delay that Redis last reported, under the current version. */
        final Map<String, Long> blockedUntilNanos = new HashMap<>();

        Version version;
        long outageAdmissionCount;

        NodeProcess(Node node, Version version) {
            this.node = node;
            this.version = version;
        }
    }

    private enum Status {
        UNREPORTED,
        STORED,
        LOST
    }

    private static final class Admission {
        final String user;
        final long timeNanos;
        final NodeProcess process;
        final Version version;
        final boolean duringOutage;
        Status status;

        Admission(String user, long timeNanos, NodeProcess process) {
            this.user = user;
            this.timeNanos = timeNanos;
            this.process = process;
            version = process.version;
            duringOutage = !process.node.store().isAvailable();
            status = duringOutage ? Status.UNREPORTED : Status.STORED;
        }
    }

    DeploymentModel(RedisServer redis, long seed) {
        this.redis = redis;
        cluster = new SimulatedCluster(redis, NODE_COUNT);
        random = new Random(seed);
        for (int i = 0; i < 4; i++) {
            versions.add(drawVersion());
        }
        deployedVersion = versions.getFirst();
        for (int i = 0; i < NODE_COUNT; i++) {
            processes.add(new NodeProcess(cluster.startNode(i, deployedVersion.toProperties()), deployedVersion));
        }
    }

    void runSteps(int stepCount) {
        assertTotalUsage();
        for (int step = 0; step < stepCount; step++) {
            NodeProcess process = pickElement(processes);
            int event = random.nextInt(1000);
            if (event < 25) {
                deployNextNode();
            } else if (event < 35) {
                process.node.setAvailable(false);
            } else if (event < 40) {
                processes.forEach(each -> each.node.setAvailable(false));
            } else if (event < 90) {
                recoverNode(process);
            } else if (event < 92) {
                flushRedis();
            } else if (event < 400) {
                advanceTime();
            } else {
                makeCall(process, pickElement(GREEDY_USERS));
            }
        }
        processes.forEach(this::recoverNode);
        assertTotalUsage();
        assertThat(admissions).anyMatch(admission -> admission.duringOutage);
    }

    @Override
    public void close() {
        cluster.close();
    }

    /** Each count is a multiple of the node count, so all shares are equal. */
    private Version drawVersion() {
        List<Rate> rates = new ArrayList<>();
        int minutes = 1 + random.nextInt(2);
        rates.add(new Rate(minutes * NODE_COUNT * (4 + random.nextInt(4)), minutes));
        if (random.nextBoolean()) {
            rates.add(new Rate(NODE_COUNT * (25 + random.nextInt(10)), 10));
        }
        return new Version(
                pickElement(List.of("sliding-window", "fixed-window", "token-bucket")),
                rates,
                versions.isEmpty() ? "split" : pickElement(List.of("split", "split", "admit", "refuse")),
                versions.size() % 2 == 0 ? "min" : "d");
    }

    private <T> T pickElement(List<T> elements) {
        return elements.get(random.nextInt(elements.size()));
    }

    private long getNowNanos() {
        return cluster.ticker.getElapsedNanos();
    }

    private void advanceTime() {
        cluster.ticker.advance(Duration.ofMillis(1 + random.nextInt(6000)));
        if (getNowNanos() >= pacedCallCount * PACED_INTERVAL_NANOS) {
            makeCall(processes.get(pacedCallCount++ % NODE_COUNT), PACED_USER);
        }
    }

    /** Gives one node the version of the current deploy, by a reload or by a restart. */
    private void deployNextNode() {
        if (deployOrder.isEmpty()) {
            deployedVersion = pickElement(versions);
            deployOrder.addAll(List.of(0, 1, 2));
            Collections.shuffle(deployOrder, random);
        }
        int index = deployOrder.removeLast();
        NodeProcess process = processes.get(index);
        if (random.nextInt(3) > 0) {
            process.node.sluice().load(cluster.parseRules(deployedVersion.toProperties()));
            process.version = deployedVersion;
            process.blockedUntilNanos.clear();
            return;
        }
        process.node.sluice().close();
        changeStatus(admission -> admission.process.equals(process), Status.UNREPORTED, Status.LOST);
        Node node = cluster.startNode(index, deployedVersion.toProperties());
        node.setAvailable(process.node.store().isAvailable());
        processes.set(index, new NodeProcess(node, deployedVersion));
    }

    private void recoverNode(NodeProcess process) {
        Node node = process.node;
        if (node.store().isAvailable()) {
            return;
        }
        if (node.sumReportedCost("total") < process.outageAdmissionCount && random.nextBoolean()) {
            node.store().nextReportFault =
                    pickElement(List.of(ReportFault.REQUEST_LOST, ReportFault.ACKNOWLEDGMENT_LOST));
            node.store().setAvailable(true);
            ConcurrentRunner.waitUntil(() -> !node.store().isAvailable());
        }
        node.setAvailable(true);
        ConcurrentRunner.waitUntil(() -> node.sumReportedCost("total") >= process.outageAdmissionCount);
        changeStatus(admission -> admission.process.equals(process), Status.UNREPORTED, Status.STORED);
    }

    /** Simulates a restart of Redis without its data. */
    private void flushRedis() {
        assertTotalUsage();
        processes.forEach(process -> process.node.setAvailable(false));
        redis.runCli("flushall");
        changeStatus(_ -> true, Status.STORED, Status.LOST);
        // The nodes store the virtual time again only when it changes.
        cluster.ticker.advance(Duration.ofMillis(1));
        assertTotalUsage();
    }

    private void changeStatus(Predicate<Admission> filter, Status from, Status to) {
        admissions.stream()
                .filter(filter.and(admission -> admission.status == from))
                .forEach(admission -> admission.status = to);
    }

    private void makeCall(NodeProcess process, String user) {
        Decision decision = process.node.tryEnter(user);
        boolean available = process.node.store().isAvailable();
        String description = user + " at " + Duration.ofNanos(getNowNanos()) + " under " + process.version
                + (available ? "" : " in an outage");
        if (!available && process.version.onOutage.equals("refuse")) {
            assertThat(Calls.assertRejection(decision).reason()).as(description).isEqualTo(Reason.OVERLOAD);
        } else if (decision instanceof Permit permit) {
            permit.success();
            Admission admission = new Admission(user, getNowNanos(), process);
            admissions.add(admission);
            if (available) {
                process.blockedUntilNanos.remove(user);
                assertWithinLimit(admission, description);
            } else {
                process.outageAdmissionCount++;
                assertWithinShare(admission, description);
            }
        } else {
            Rejection rejection = (Rejection) decision;
            assertThat(rejection.reason()).as(description).isEqualTo(Reason.RATE);
            assertThat(user).as("rejected %s", description).isNotEqualTo(PACED_USER);
            assertThat(available || process.version.onOutage.equals("split"))
                    .as("rejected %s", description)
                    .isTrue();
            if (available) {
                process.blockedUntilNanos.put(
                        user, getNowNanos() + rejection.retryAfter().toNanos());
            }
        }
    }

    /**
     * Redis admits a call only if it fits with all the usage that Redis has, of any version, since this version's first
     * call in the window. Usage from an outage counts too, except that a bucket has refilled an unknown part of it.
     */
    private void assertWithinLimit(Admission latest, String description) {
        boolean bucket = latest.version.algorithm.equals("token-bucket");
        for (Rate rate : latest.version.rates) {
            List<Admission> counted = findCallsInWindow(latest, rate).stream()
                    .filter(admission -> admission.status == Status.STORED && !(bucket && admission.duringOutage))
                    .dropWhile(admission -> admission.duringOutage || !admission.version.equals(latest.version))
                    .toList();
            assertWithinRate(counted, rate, 1, description);
        }
    }

    /** Under {@code split}, one run of a node admits one share in all outages, and no call that Redis has delayed. */
    private void assertWithinShare(Admission latest, String description) {
        if (!latest.version.onOutage.equals("split")) {
            return;
        }
        assertThat(latest.timeNanos)
                .as("admission time of the exhausted key %s", description)
                .isGreaterThanOrEqualTo(latest.process.blockedUntilNanos.getOrDefault(latest.user, 0L));
        for (Rate rate : latest.version.rates) {
            List<Admission> counted = findCallsInWindow(latest, rate).stream()
                    .filter(admission -> admission.duringOutage
                            && admission.process.equals(latest.process)
                            && admission.version.equals(latest.version))
                    .toList();
            assertWithinRate(counted, rate, NODE_COUNT, description);
        }
    }

    private static void assertWithinRate(List<Admission> calls, Rate rate, int divisor, String description) {
        long limit = rate.count / divisor;
        Admission latest = calls.getLast();
        for (int i = 0; i < calls.size(); i++) {
            long refill = latest.version.algorithm.equals("token-bucket")
                    ? limit * (latest.timeNanos - calls.get(i).timeNanos) / rate.getPeriodNanos()
                    : 0;
            assertThat((long) calls.size() - i)
                    .as("calls against 1/%d of %s by %s", divisor, rate, description)
                    .isLessThanOrEqualTo(limit + refill);
        }
    }

    private List<Admission> findCallsInWindow(Admission latest, Rate rate) {
        long startNanos = latest.version.algorithm.equals("fixed-window")
                ? latest.timeNanos - latest.timeNanos % rate.getPeriodNanos()
                : latest.timeNanos - rate.getPeriodNanos() + 1;
        return admissions.stream()
                .filter(admission -> admission.user.equals(latest.user) && admission.timeNanos >= startNanos)
                .toList();
    }

    /**
     * Reads the daily usage of {@code total} with one more call, from a node that has only that rule. In an empty Redis,
     * that call also stores the daily rate, which then counts the calls of all versions.
     */
    private void assertTotalUsage() {
        Node probe = cluster.startNode(
                0,
                "total.resource=r",
                "total.rate=1000000/d",
                "total.algorithm=fixed-window",
                "total.response.quota-headers=true");
        Calls.assertPermit(probe.tryEnter("probe")).success();
        admissions.add(new Admission("probe", getNowNanos(), new NodeProcess(probe, deployedVersion)));
        assertThat(1_000_000 - probe.getRemainingQuota(Call.EMPTY))
                .as("usage in Redis")
                .isEqualTo(admissions.stream()
                        .filter(admission -> admission.status == Status.STORED)
                        .count());
        probe.sluice().close();
    }
}
