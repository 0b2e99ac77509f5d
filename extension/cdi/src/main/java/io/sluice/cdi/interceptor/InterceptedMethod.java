package io.sluice.cdi.interceptor;

import io.sluice.cdi.compat.RestClientWorkarounds;
import io.sluice.cdi.platform.CdiExceptionFactory;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.invocation.Invocation;
import io.sluice.runtime.invocation.MethodGuard;
import io.sluice.runtime.method.GuardedMethod;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Adapts the {@link InvocationContext} of each call of one method to the runtime's {@link MethodGuard}. */
final class InterceptedMethod {
    private final MethodGuard guard;
    private final @Nullable EjbReentry ejbReentry;
    private final boolean restClient;

    InterceptedMethod(GuardedMethod method, SluiceRuntime runtime, boolean applicationHasEjbs) {
        guard = new MethodGuard(method, runtime, new CdiExceptionFactory(method.kind(), applicationHasEjbs));
        ejbReentry = method.kind() == GuardedMethod.Kind.EJB && method.supportsPool() ? new EjbReentry() : null;
        restClient = method.kind() == GuardedMethod.Kind.REST_CLIENT;
    }

    @Nullable
    Object invoke(InvocationContext context) throws Exception {
        if (ejbReentry != null && ejbReentry.consumeAdmission()) {
            return guard.invokeAdmitted(new CdiInvocation(context));
        }
        if (restClient && RestClientWorkarounds.consumeRepeatedCall(context)) {
            return context.proceed();
        }
        return guard.invoke(new CdiInvocation(context));
    }

    private final class CdiInvocation extends Invocation {
        private final InvocationContext context;

        CdiInvocation(InvocationContext context) {
            this.context = context;
        }

        @Override
        public @Nullable Object[] getArguments() {
            return context.getParameters();
        }

        @Override
        protected Object getTarget() {
            return context.getTarget();
        }

        @Override
        protected @Nullable Object proceed() throws Exception {
            return context.proceed();
        }

        @Override
        protected Callable<@Nullable Object> detach(Callable<@Nullable Object> continuation) {
            if (ejbReentry != null) {
                return ejbReentry.createPoolCall(context);
            }
            return restClient ? () -> RestClientWorkarounds.proceedDetached(context, continuation) : continuation;
        }
    }
}
