package io.sluice.internal.concurrent;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Looks up the {@link VarHandle}s of atomically updated fields. */
public final class VarHandles {
    private VarHandles() {}

    /** Returns the handle of the field {@code name} in the class that created {@code lookup}. */
    public static VarHandle findField(MethodHandles.Lookup lookup, String name, Class<?> type) {
        return findField(lookup, lookup.lookupClass(), name, type);
    }

    /** Returns the handle of the field {@code name} in {@code owner}. */
    public static VarHandle findField(MethodHandles.Lookup lookup, Class<?> owner, String name, Class<?> type) {
        try {
            return lookup.findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
