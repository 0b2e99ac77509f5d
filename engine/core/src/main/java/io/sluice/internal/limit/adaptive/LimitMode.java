package io.sluice.internal.limit.adaptive;

/** What determined the concurrency when a {@link SampleWindow} was opened. */
enum LimitMode {
    UNLIMITED,
    LIMITED,
    PROBING
}
