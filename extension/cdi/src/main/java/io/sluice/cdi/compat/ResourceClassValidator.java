package io.sluice.cdi.compat;

import io.sluice.InvalidRulesException;

/**
 * Validates a JAX-RS resource class when JAX-RS starts. Jersey intercepts a resource class that has no scope annotation,
 * but CDI does not report that class during discovery.
 */
@Workaround(
        servers = {"Payara 7", "Jersey 4"},
        test = "validation.ValidationIT")
public interface ResourceClassValidator {
    /** Throws {@link InvalidRulesException} with the errors in the {@code @Guarded} annotations of {@code type}. */
    void validateResourceClass(Class<?> type);
}
