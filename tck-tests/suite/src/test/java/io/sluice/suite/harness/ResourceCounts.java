package io.sluice.suite.harness;

/** A resource's call counts, as reported by the application's injected engine. */
public record ResourceCounts(long admitted, long rejected, long failed, long inFlight, long waiting) {}
