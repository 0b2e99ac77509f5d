package io.sluice.runtime.spi;

/** Accesses the transaction of the current thread. */
@FunctionalInterface
public interface TransactionSupport {
    /** The implementation for a container without transactions. */
    TransactionSupport NONE = () -> {};

    /** Marks the current thread's transaction for rollback. Does nothing if no transaction is active. */
    void setRollbackOnly();
}
