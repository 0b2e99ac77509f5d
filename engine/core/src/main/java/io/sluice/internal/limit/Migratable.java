package io.sluice.internal.limit;

/** A {@link Limit} whose usage survives a reload of its rule. */
public interface Migratable {
    /** Initializes this new limit from its counterpart in the previous rule version's chain, if there is one. */
    void migrateFrom(Limit previousChain, long nowNanos);
}
