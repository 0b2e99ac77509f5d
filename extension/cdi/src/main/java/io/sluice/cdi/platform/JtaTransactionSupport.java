package io.sluice.cdi.platform;

import io.sluice.cdi.compat.OptionalApi;
import io.sluice.runtime.spi.BeanHandle;
import io.sluice.runtime.spi.BeanResolver;
import io.sluice.runtime.spi.TransactionSupport;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.Transactional;
import java.lang.annotation.Annotation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Accesses the current transaction through Jakarta Transactions. It needs {@link OptionalApi#TRANSACTIONS}. */
public final class JtaTransactionSupport implements TransactionSupport {
    private final BeanResolver beanResolver;

    public JtaTransactionSupport(BeanResolver beanResolver) {
        this.beanResolver = beanResolver;
    }

    /** Returns the {@code dontRollbackOn} element of {@code transactional}, a {@code @Transactional} annotation. */
    public static List<Class<?>> getNoRollbackExceptions(Annotation transactional) {
        return transactional instanceof Transactional declared
                ? List.<Class<?>>of(declared.dontRollbackOn())
                : List.of();
    }

    @Override
    public void setRollbackOnly() {
        TransactionSynchronizationRegistry registry = findRegistry();
        if (registry != null && registry.getTransactionStatus() == Status.STATUS_ACTIVE) {
            registry.setRollbackOnly();
        }
    }

    private @Nullable TransactionSynchronizationRegistry findRegistry() {
        var registry =
                Jndi.lookUp("java:comp/TransactionSynchronizationRegistry", TransactionSynchronizationRegistry.class);
        if (registry != null) {
            return registry;
        }
        BeanHandle bean = beanResolver.findByType(TransactionSynchronizationRegistry.class);
        return bean == null ? null : (TransactionSynchronizationRegistry) bean.getReference();
    }
}
