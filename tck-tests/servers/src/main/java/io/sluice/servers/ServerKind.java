package io.sluice.servers;

/** The servers that can be started. */
public enum ServerKind {
    /** Payara Micro 7, which does not support EARs. */
    PAYARA,
    /** WildFly 39 with {@code standalone.xml}: EJBs, but no Fault Tolerance or OpenTelemetry. */
    WILDFLY,
    /** WildFly 39 with {@code standalone-microprofile.xml}: Fault Tolerance and OpenTelemetry, but no EJBs. */
    WILDFLY_MICROPROFILE,
    /** Open Liberty 26 with the features that Sluice integrates with. */
    LIBERTY;

    ServerAdapter createAdapter() {
        return switch (this) {
            case PAYARA -> new PayaraAdapter();
            case WILDFLY -> new WildFlyAdapter("standalone.xml");
            case WILDFLY_MICROPROFILE -> new WildFlyAdapter("standalone-microprofile.xml");
            case LIBERTY -> new LibertyAdapter();
        };
    }
}
