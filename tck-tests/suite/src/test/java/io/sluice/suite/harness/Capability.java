package io.sluice.suite.harness;

/** A feature that only some platforms provide. */
public enum Capability {
    /** An application server in a separate JVM, with servlets, transactions and managed threads. */
    SERVER,
    /** Jakarta Security. */
    SECURITY,
    /** Message-driven beans and an embedded message broker. */
    BROKER,
    EJB,
    EAR,
    FAULT_TOLERANCE,
    REST_CLIENT,
    METRICS,
    TELEMETRY
}
