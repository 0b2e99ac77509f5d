package io.sluice.suite.harness;

import static io.sluice.suite.harness.Capability.BROKER;
import static io.sluice.suite.harness.Capability.EAR;
import static io.sluice.suite.harness.Capability.EJB;
import static io.sluice.suite.harness.Capability.FAULT_TOLERANCE;
import static io.sluice.suite.harness.Capability.METRICS;
import static io.sluice.suite.harness.Capability.REST_CLIENT;
import static io.sluice.suite.harness.Capability.SECURITY;
import static io.sluice.suite.harness.Capability.SERVER;
import static io.sluice.suite.harness.Capability.TELEMETRY;

import java.util.Arrays;
import java.util.Locale;
import java.util.Set;

/** A runtime on which the suite runs. Each test JVM uses one platform. */
public enum Platform {
    /** Weld SE with Jersey on Grizzly, in the test JVM and without a servlet container. */
    WELD,
    PAYARA(SERVER, SECURITY, EJB, FAULT_TOLERANCE, REST_CLIENT, METRICS, TELEMETRY),
    WILDFLY(SERVER, SECURITY, BROKER, EJB, EAR, REST_CLIENT),
    WILDFLY_MICROPROFILE(SERVER, SECURITY, FAULT_TOLERANCE, REST_CLIENT, TELEMETRY),
    LIBERTY(SERVER, SECURITY, BROKER, EJB, EAR, FAULT_TOLERANCE, REST_CLIENT, METRICS, TELEMETRY);

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<Capability> capabilities;

    Platform(Capability... capabilities) {
        this.capabilities = Set.of(capabilities);
    }

    /** Returns the platform of this test JVM. */
    public static Platform current() {
        return parseName(System.getProperty("suite.platform", "weld"));
    }

    public boolean hasCapability(Capability capability) {
        return capabilities.contains(capability);
    }

    /** Returns whether {@code -Dservers} includes this platform. */
    public boolean isSelected() {
        String selected = System.getProperty("suite.servers", "all");
        return selected.equals("all")
                || Arrays.stream(selected.split(","))
                        .map(Platform::parseName)
                        .toList()
                        .contains(this);
    }

    private static Platform parseName(String name) {
        return valueOf(name.strip().toUpperCase(Locale.ROOT).replace('-', '_'));
    }
}
