package io.sluice.race;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Lincheck's model checker runs each {@link Race} under many schedules, starting with those that have the fewest
 * thread switches. It instruments JDK classes, so it runs in a separate JVM.
 */
class InterleavingIT {
    /** Lincheck's default of 20 s can expire on a loaded machine. It detects a hang without this timeout. */
    private static final Duration SCHEDULE_TIMEOUT = Duration.ofMinutes(3);

    /** Each race with its schedule count in a normal build. The system property {@code schedules} overrides all. */
    static final List<Arguments> RACES = List.of(
            arguments(LeaseRaces.LeasedSlotVersusRevocation.class, 250),
            arguments(LeaseRaces.LeaseVersusLockedAdmission.class, 0),
            arguments(LeaseRaces.LeaseVersusReload.class, 0),
            arguments(LeaseRaces.LeaseVersusStatsSnapshot.class, 150),
            arguments(LeaseRaces.SuccessVersusSuccess.class, 30),
            arguments(LeaseRaces.SuccessVersusFailure.class, 0),
            arguments(LeaseRaces.IgnoreVersusFailure.class, 30),
            arguments(LimiterStateRaces.CachedRejectionVersusRelease.class, 400),
            arguments(LimiterStateRaces.AdmissionVersusReload.class, 40),
            arguments(LimiterStateRaces.AdmissionVersusEviction.class, 100),
            arguments(LimiterStateRaces.HotKeyAdmissionVersusEviction.class, 0),
            arguments(LimiterStateRaces.ConcurrentKeyCreation.class, 30),
            arguments(WaiterRaces.WaiterVersusRelease.class, 30),
            arguments(WaiterRaces.WaiterVersusReload.class, 0),
            arguments(WaiterRaces.WaiterVersusClose.class, 0),
            arguments(WaiterRaces.WaiterVersusNewCall.class, 0));

    @ParameterizedTest
    @FieldSource("RACES")
    void race_underEverySchedule_keepsItsInvariants(Class<?> raceClass, int defaultScheduleCount) {
        int scheduleCount = Integer.getInteger("schedules", defaultScheduleCount);
        assumeTrue(scheduleCount > 0, "runs only with -Dschedules=N");

        new ModelCheckingOptions()
                .threads(countThreads(raceClass))
                .iterations(1)
                .invocationsPerIteration(scheduleCount)
                .invocationTimeout$lincheck(SCHEDULE_TIMEOUT.toMillis())
                .actorsBefore(0)
                .actorsPerThread(1)
                .actorsAfter(0)
                .addGuarantee(forClasses(InterleavingIT::hasNoSharedMutableState)
                        .allMethods()
                        .ignore())
                .verifier(EpsilonVerifier.class)
                .minimizeFailedScenario(false)
                .check(raceClass);
    }

    private static int countThreads(Class<?> raceClass) {
        return (int) Stream.of(raceClass.getMethods())
                .filter(method -> method.isAnnotationPresent(Operation.class))
                .count();
    }

    /** A thread switch inside the immutable rule model or a stream cannot produce a new result. */
    private static boolean hasNoSharedMutableState(String className) {
        return className.startsWith("io.sluice.rule.")
                || className.startsWith("io.sluice.internal.match.")
                || className.startsWith("io.sluice.internal.parse.")
                || className.equals("io.sluice.Rules")
                || className.startsWith("java.util.stream.");
    }
}
