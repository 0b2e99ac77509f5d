package io.sluice.cdi.platform;

import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** Looks up the server's standard JNDI names, which are visible only on the application's threads. */
final class Jndi {
    private Jndi() {}

    /** Returns the object that is bound to {@code name}, or null if the look-up fails. */
    @SuppressWarnings("BanJNDI") // Callers pass only constant names.
    static <T> @Nullable T lookUp(String name, Class<T> type) {
        try {
            return type.cast(InitialContext.doLookup(name));
        } catch (NamingException _) {
            return null;
        }
    }
}
