package io.sluice.runtime.outcome;

import io.sluice.RejectedException;

/**
 * Marks a {@link RejectedException} for an outbound call of this application. The application's own client did not
 * cause it, so its default HTTP status is 503.
 */
public interface OutboundRejection {}
