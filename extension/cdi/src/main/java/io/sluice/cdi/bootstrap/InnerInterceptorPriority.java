package io.sluice.cdi.bootstrap;

import io.sluice.cdi.compat.ApplicationLookup;
import io.sluice.cdi.compat.OptionalApi;
import io.sluice.cdi.interceptor.InnerInterceptor;
import jakarta.annotation.Priority;
import jakarta.enterprise.util.AnnotationLiteral;
import java.io.Serial;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/** The priority of {@link InnerInterceptor} in an application that has raised the priority of Fault Tolerance. */
@SuppressWarnings("BadAnnotationImplementation") // AnnotationLiteral implements equals and hashCode.
final class InnerInterceptorPriority extends AnnotationLiteral<Priority> implements Priority {
    @Serial
    private static final long serialVersionUID = 1L;

    /** Fault Tolerance may use the 40 priorities above its configured one. */
    private static final int FAULT_TOLERANCE_OFFSET = 41;

    private final int value;

    private InnerInterceptorPriority(int value) {
        this.value = value;
    }

    /** Returns the priority to use, or null if the one that the interceptor declares is high enough. */
    static @Nullable Priority findRaisedPriority() {
        if (!OptionalApi.FAULT_TOLERANCE.isPresent()) {
            return null;
        }
        int faultTolerancePriority = ConfigProvider.getConfig(ApplicationLookup.getClassLoader())
                .getOptionalValue("mp.fault.tolerance.interceptor.priority", Integer.class)
                .orElse(0);
        int requiredPriority = faultTolerancePriority + FAULT_TOLERANCE_OFFSET;
        int declaredPriority =
                InnerInterceptor.class.getAnnotation(Priority.class).value();
        return requiredPriority > declaredPriority ? new InnerInterceptorPriority(requiredPriority) : null;
    }

    @Override
    public int value() {
        return value;
    }
}
