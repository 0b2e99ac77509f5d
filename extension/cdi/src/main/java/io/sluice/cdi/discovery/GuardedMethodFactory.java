package io.sluice.cdi.discovery;

import io.sluice.cdi.Guarded;
import io.sluice.cdi.compat.OptionalApi;
import io.sluice.cdi.platform.EjbView;
import io.sluice.cdi.platform.JtaTransactionSupport;
import io.sluice.runtime.method.GuardOptions;
import io.sluice.runtime.method.GuardedMethod;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Translates the annotations of a guarded method into the runtime's {@link GuardedMethod}. */
final class GuardedMethodFactory {
    private static final Set<String> FAULT_TOLERANCE_ANNOTATIONS = Set.of(
            "org.eclipse.microprofile.faulttolerance.Retry", "org.eclipse.microprofile.faulttolerance.Asynchronous");

    private GuardedMethodFactory() {}

    /** Creates the declaration of {@code method}. {@code annotations} are those of the method and of {@code owner}. */
    static GuardedMethod create(
            Class<?> owner, GuardedMethod.Kind kind, Method method, Guarded guarded, AnnotationList annotations) {
        var options = new GuardOptions(
                guarded.value(),
                guarded.onReject(),
                guarded.fallback(),
                guarded.handlers() == void.class ? null : guarded.handlers(),
                List.of(guarded.ignore()));
        boolean ejb = kind == GuardedMethod.Kind.EJB;
        boolean insideFaultTolerance = annotations.containsAny(FAULT_TOLERANCE_ANNOTATIONS);
        Annotation transactional = annotations.findByName("jakarta.transaction.Transactional");
        return new GuardedMethod(
                owner,
                method,
                options,
                kind,
                /* supportsPool= */ !ejb || (!insideFaultTolerance && isReinvocable(owner, method)),
                insideFaultTolerance,
                /* insideTransaction= */ ejb || (insideFaultTolerance && transactional != null),
                transactional != null && OptionalApi.TRANSACTIONS.isPresent()
                        ? JtaTransactionSupport.getNoRollbackExceptions(transactional)
                        : List.of());
    }

    /** Returns whether a pool can invoke an EJB's method again while the first invocation waits for the result. */
    private static boolean isReinvocable(Class<?> owner, Method method) {
        var annotations = new AnnotationList(Stream.of(method, method.getDeclaringClass(), owner)
                .flatMap(element -> Stream.of(element.getAnnotations()))
                .toList());
        return !GuardedMethod.returnsStage(method)
                && annotations.findByName("jakarta.ejb.Stateless") != null
                && annotations.findByName("jakarta.ejb.Asynchronous") == null
                && !EjbView.requiresCallerTransaction(annotations.findByName("jakarta.ejb.TransactionAttribute"));
    }
}
