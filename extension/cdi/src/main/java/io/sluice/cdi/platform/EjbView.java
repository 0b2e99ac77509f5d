package io.sluice.cdi.platform;

import io.sluice.runtime.method.MethodSignatures;
import jakarta.ejb.EJBException;
import jakarta.ejb.SessionContext;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The business view through which the current thread's session bean was invoked. It needs the EJB API. */
public final class EjbView {
    private EjbView() {}

    /** Returns a task that invokes {@code beanMethod} again through the container, and throws the bean's exceptions. */
    public static Callable<@Nullable Object> createContainerCall(Method beanMethod, @Nullable Object[] arguments) {
        SessionContext sessionContext = Objects.requireNonNull(
                Jndi.lookUp("java:comp/EJBContext", SessionContext.class),
                "java:comp/EJBContext is not bound in this EJB");
        Class<?> view = sessionContext.getInvokedBusinessInterface();
        Object businessObject = sessionContext.getBusinessObject(view);
        // A generic view declares wider parameter types than its bean.
        Method viewMethod = Arrays.stream(view.getMethods())
                .filter(candidate -> MethodSignatures.isSameOrNarrower(beanMethod, candidate))
                .max(Comparator.comparing(
                        candidate -> Arrays.equals(candidate.getParameterTypes(), beanMethod.getParameterTypes())))
                .orElseThrow();
        return () -> {
            try {
                return viewMethod.invoke(businessObject, arguments);
            } catch (InvocationTargetException e) {
                // The container wraps the exception again when it leaves the first invocation.
                if (e.getCause() instanceof EJBException wrapper && wrapper.getCause() instanceof Exception cause) {
                    throw cause;
                }
                throw e.getCause() instanceof Exception cause ? cause : e;
            }
        };
    }

    /** Returns whether {@code transactionAttribute} requires the caller's transaction, which a pool thread lacks. */
    public static boolean requiresCallerTransaction(@Nullable Annotation transactionAttribute) {
        return transactionAttribute instanceof TransactionAttribute declared
                && declared.value() == TransactionAttributeType.MANDATORY;
    }
}
