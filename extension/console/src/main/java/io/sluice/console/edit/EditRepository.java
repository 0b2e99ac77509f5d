package io.sluice.console.edit;

import java.util.function.Predicate;

/** Persistent storage of edits. Every method may throw {@link EditRepositoryException}. Not thread-safe. */
interface EditRepository {
    /** Returns the unexpired edits. It is polled several times per second, so it may return a cached result. */
    EditSet readEdits();

    /** Reads the latest edits, bypassing any cache, as the snapshot of an optimistic transaction. */
    Transaction beginTransaction();

    /** An optimistic transaction that replaces all edits. */
    record Transaction(EditSet snapshot, Predicate<EditSet> writer) {
        /** Stores {@code edits} durably. Returns false, and stores nothing, if it detects a concurrent write. */
        boolean tryCommit(EditSet edits) {
            return writer.test(edits);
        }
    }
}
