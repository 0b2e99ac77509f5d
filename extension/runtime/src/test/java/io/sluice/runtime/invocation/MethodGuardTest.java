package io.sluice.runtime.invocation;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.RejectedException;
import io.sluice.Rejection;
import io.sluice.Stats;
import io.sluice.fault.StackLimit;
import io.sluice.runtime.RuntimeFixture;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.method.GuardOptions;
import io.sluice.runtime.method.GuardedMethod;
import io.sluice.runtime.spi.ExceptionFactory;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the invocation chain through its ports, without a container. */
class MethodGuardTest {
    private static final Callable<Object> FAILING_BODY = () -> {
        throw new IllegalStateException("body");
    };

    @RegisterExtension
    final RuntimeFixture fixture = new RuntimeFixture();

    private SluiceRuntime runtime;
    private ExceptionFactory exceptionFactory = new TestExceptionFactory();
    private UnaryOperator<Strategy> decorator = UnaryOperator.identity();
    private UnaryOperator<AsyncStrategy> asyncDecorator = UnaryOperator.identity();

    @Test
    void synchronousCall_fails_invokesFallbackAndMarksRollback() throws Exception {
        MethodGuard guard = createGuard("call", Map.of());

        assertThat(guard.invoke(new TestInvocation(FAILING_BODY))).isEqualTo("body");
        assertThat(fixture.getRollbackCount()).isOne();
        assertThat(getStats().failed()).isOne();
    }

    @Test
    void synchronousCall_rejected_invokesFallbackWithoutRollback() throws Exception {
        MethodGuard guard = createGuard("call", Map.of("sluice.rule.r.rate", "1/h"));

        assertThat(guard.invoke(new TestInvocation(() -> null))).isNull();
        assertThat(guard.invoke(new TestInvocation(FAILING_BODY))).isEqualTo("rejected");
        assertThat(fixture.getRollbackCount()).isZero();
    }

    @Test
    void synchronousCall_handlerTakesOnlyException_receivesFailureAndRejection() throws Exception {
        MethodGuard guard = createGuard("find", Map.of("sluice.rule.r.rate", "1/h"));

        assertThat(guard.invoke(new TestInvocation(FAILING_BODY, "key"))).isEqualTo("default IllegalStateException");
        assertThat(guard.invoke(new TestInvocation(FAILING_BODY, "key"))).isEqualTo("default RejectedException");
    }

    @Test
    void synchronousCall_overloadTakesArguments_precedesExceptionOnlyHandler() throws Exception {
        MethodGuard guard = createGuard("find", Map.of());

        Object result = guard.invoke(new TestInvocation(() -> throwUndeclared(new FileNotFoundException()), "key"));

        assertThat(result).isEqualTo("cached key");
    }

    @Test
    void synchronousCall_attributeThrows_bypassesFallback() {
        MethodGuard guard =
                createGuard("call", Map.of("sluice.rule.r.rate", "1/h", "sluice.rule.r.per", "bean:resolver"));

        assertThatThrownBy(() -> guard.invoke(new TestInvocation(() -> "result")))
                .hasMessage("resolver");
    }

    @Test
    void synchronousCall_timesOut_holdsSlotUntilWorkEnds() throws Exception {
        MethodGuard guard = createGuard("call", Map.of("sluice.rule.r.pool", "1", "sluice.rule.r.timeout", "1s"));
        var release = new Semaphore(0);

        Object result = guard.invoke(new TestInvocation(() -> {
            release.acquireUninterruptibly();
            return "late";
        }));

        assertThat(result).isEqualTo("timeout");
        assertThat(getStats().inFlight()).isOne();
        release.release();
        Awaitility.await().until(() -> getStats().inFlight() == 0);
        assertThat(getStats().failed()).isOne();
    }

    @Test
    void asynchronousCall_attributeThrows_failsFutureAndBypassesFallback() throws Exception {
        MethodGuard guard =
                createGuard("callAsync", Map.of("sluice.rule.r.rate", "1/h", "sluice.rule.r.per", "bean:resolver"));

        assertThat(invokeAsync(guard, CompletableFuture::new).exceptionNow()).hasMessage("resolver");
    }

    @Test
    void asynchronousCall_throwsAfterWaiting_invokesFallbackWithoutRollback() throws Exception {
        MethodGuard guard =
                createGuard("callAsync", Map.of("sluice.rule.r.concurrency", "1", "sluice.rule.r.max-wait", "30s"));
        var firstStage = new CompletableFuture<Object>();
        CompletableFuture<?> first = invokeAsync(guard, () -> firstStage);
        CompletableFuture<?> second = invokeAsync(guard, FAILING_BODY);
        assertThat(second.isDone()).isFalse();

        firstStage.complete("result");

        assertThat(first.resultNow()).isEqualTo("result");
        assertThat(second.get(30, SECONDS)).isEqualTo("body");
        assertThat(getStats().inFlight()).isZero();
        assertThat(fixture.getRollbackCount()).isZero();
    }

    @Test
    void asynchronousCall_timesOut_holdsSlotUntilStageCompletes() throws Exception {
        MethodGuard guard = createGuard("callAsync", Map.of("sluice.rule.r.timeout", "10ms"));
        var stage = new CompletableFuture<Object>();

        assertThat(invokeAsync(guard, () -> stage).get(30, SECONDS)).isEqualTo("timeout");
        assertThat(getStats().inFlight()).isOne();
        stage.complete("late");
        assertThat(getStats().inFlight()).isZero();
        assertThat(getStats().failed()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"call", "callAsync"})
    void guardedMethod_throwsPlainThrowable_releasesSlot(String methodName) {
        MethodGuard guard = createGuard(methodName, Map.of("sluice.rule.r.concurrency", "1"));
        var signal = new Throwable("neither an Exception nor an Error");

        assertThatThrownBy(() -> guard.invoke(new TestInvocation(() -> throwUndeclared(signal))))
                .isSameAs(signal);

        assertThat(getStats().admitted()).isOne();
        assertThat(getStats().inFlight()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"call", "callAsync"})
    void guardedMethod_failsAtEveryStackDepth_releasesSlot(String methodName) {
        MethodGuard guard = createGuard(methodName, Map.of("sluice.rule.r.concurrency", "1"));
        Runnable call = () -> {
            try {
                guard.invoke(new TestInvocation(FAILING_BODY));
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        };

        StackLimit.sweepDepths(frameCount -> {
            boolean overflowed = StackLimit.overflowsAt(frameCount, call);
            assertThat(getStats().inFlight()).isZero();
            return overflowed;
        });

        assertThat(getStats().failed()).isPositive();
        assertThat(getStats().refused()).isZero();
    }

    @Test
    void synchronousCall_classificationThrows_releasesSlot() {
        MethodGuard guard = createGuard("call", Map.of());

        assertThatThrownBy(() -> guard.invoke(new TestInvocation(() -> {
                    throw new UnreadableException();
                })))
                .isInstanceOf(InternalError.class);

        assertThat(getStats().inFlight()).isZero();
        assertThat(getStats().failed()).isOne();
    }

    @Test
    void asynchronousCall_classificationThrows_releasesSlotAndFailsFuture() throws Exception {
        MethodGuard guard = createGuard("callAsync", Map.of());
        var stage = new CompletableFuture<Object>();
        CompletableFuture<?> result = invokeAsync(guard, () -> stage);

        stage.completeExceptionally(new UnreadableException());

        assertThat(result.exceptionNow()).isInstanceOf(InternalError.class);
        assertThat(getStats().inFlight()).isZero();
    }

    @Test
    void asynchronousCall_timeoutExceptionFactoryThrows_failsFuture() throws Exception {
        exceptionFactory = new TestExceptionFactory() {
            @Override
            public RuntimeException createTimeoutException(String resourceName, Duration timeout) {
                throw new InternalError("factory");
            }
        };
        MethodGuard guard = createGuard("callAsync", Map.of("sluice.rule.r.timeout", "10ms"));

        CompletableFuture<?> result = invokeAsync(guard, CompletableFuture::new);

        assertThatThrownBy(() -> result.get(30, SECONDS)).hasCauseInstanceOf(InternalError.class);
    }

    @Test
    void pooledCall_detachThrows_releasesSlot() {
        MethodGuard guard = createGuard("call", Map.of("sluice.rule.r.pool", "1"));
        var invocation = new TestInvocation(() -> "result") {
            @Override
            protected Callable<Object> detach(Callable<Object> continuation) {
                throw new InternalError("detach");
            }
        };

        assertThatThrownBy(() -> guard.invoke(invocation)).hasMessage("detach");

        assertThat(getStats().admitted()).isOne();
        assertThat(getStats().inFlight()).isZero();
    }

    @Test
    void synchronousRetry_bothAttemptsFail_admitsEachAndInvokesFallbackOnce() throws Exception {
        decorator = next -> invocation -> {
            try {
                return next.invoke(invocation);
            } catch (IllegalStateException _) {
                return next.invoke(invocation);
            }
        };
        MethodGuard guard = createGuard("call", Map.of("sluice.rule.r.rate", "3/h", "sluice.rule.r.concurrency", "1"));

        assertThat(guard.invoke(new TestInvocation(FAILING_BODY))).isEqualTo("body");
        assertThat(getStats().failed()).isEqualTo(2);
        assertThat(fixture.getRollbackCount()).isOne();
        assertThat(guard.invoke(new TestInvocation(FAILING_BODY))).isEqualTo("rejected");
    }

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // The guard receives the stage as an Object.
    void asynchronousRetry_bothStagesFail_admitsEachAndDetachesTheSecond() throws Exception {
        MethodGuard guard = createGuardWithAsyncRetry();
        var invocation = new TestInvocation(() -> CompletableFuture.failedFuture(new IllegalStateException("stage")));

        assertThat(((CompletableFuture<?>) guard.invoke(invocation)).get(30, SECONDS))
                .isEqualTo("stage");
        assertThat(getStats().failed()).isEqualTo(2);
        assertThat(invocation.detachCount).hasValue(1);
        assertThat(((CompletableFuture<?>) guard.invoke(invocation)).get(30, SECONDS))
                .isEqualTo("rejected");
    }

    @Test
    void asynchronousRetry_passesOnSynchronousException_invokesFallback() throws Exception {
        assertThat(invokeAsync(createGuardWithAsyncRetry(), FAILING_BODY).resultNow())
                .isEqualTo("body");
    }

    private MethodGuard createGuardWithAsyncRetry() {
        asyncDecorator = next -> call -> {
            call.ensureDispatcher(runtime);
            next.invoke(call.createAttempt(new RetryOnceListener(call, next)));
        };
        return createGuard("callAsync", Map.of("sluice.rule.r.rate", "3/h", "sluice.rule.r.concurrency", "1"));
    }

    private MethodGuard createGuard(String methodName, Map<String, String> properties) {
        runtime = fixture.start(properties, _ -> {
            throw new IllegalArgumentException("resolver");
        });
        var method = new GuardedMethod(
                Service.class,
                Stream.of(Service.class.getMethods())
                        .filter(candidate -> candidate.getName().equals(methodName))
                        .findAny()
                        .orElseThrow(),
                new GuardOptions("r", "", methodName + "Fallback", null, List.of()),
                GuardedMethod.Kind.BEAN,
                /* supportsPool= */ true,
                /* insideFaultTolerance= */ false,
                /* insideTransaction= */ true,
                List.of());
        return new MethodGuard(method, runtime, exceptionFactory, decorator, asyncDecorator);
    }

    @SuppressWarnings("unchecked") // T is erased, so the cast does nothing.
    private static <T extends Throwable> Object throwUndeclared(Throwable throwable) throws T {
        throw (T) throwable;
    }

    private Stats getStats() {
        return runtime.sluice().guard("r").stats();
    }

    private static CompletableFuture<?> invokeAsync(MethodGuard guard, Callable<Object> body) throws Exception {
        return (CompletableFuture<?>) guard.invoke(new TestInvocation(body));
    }

    /** Declares the guarded methods. {@link TestInvocation} supplies their bodies. */
    interface Service {
        Object call();

        CompletableFuture<Object> callAsync();

        Object find(String key);

        static Object findFallback(Throwable exception) {
            return "default " + exception.getClass().getSimpleName();
        }

        static Object findFallback(FileNotFoundException exception) {
            return "missing";
        }

        static Object findFallback(String key, IOException exception) {
            return "cached " + key;
        }

        static Object callFallback(Exception exception) {
            return exception instanceof RejectedException ? "rejected" : exception.getMessage();
        }

        static CompletableFuture<Object> callAsyncFallback(Exception exception) {
            return CompletableFuture.completedFuture(callFallback(exception));
        }
    }

    /** Starts a second attempt of {@code call} on another thread if the first one fails. */
    private record RetryOnceListener(AsyncAttempt call, AsyncStrategy next) implements AsyncAttempt.Listener {
        @Override
        public void onSuccess(AsyncAttempt attempt, Object result) {
            call.getListener().onSuccess(call, result);
        }

        @Override
        public void onRejection(AsyncAttempt attempt, Rejection rejection) {
            call.getListener().onRejection(call, rejection);
        }

        @Override
        public void onFailure(AsyncAttempt attempt, Throwable failure) {
            call.markDetached();
            call.getDispatcher().dispatch(this::retry, call::abort);
        }

        private void retry() {
            try {
                next.invoke(call.createAttempt(call.getListener()));
            } catch (Exception failure) {
                call.getListener().onFailure(call, failure);
            }
        }
    }

    @SuppressWarnings("serial")
    private static final class UnreadableException extends CompletionException {
        @Override
        public synchronized Throwable getCause() {
            throw new InternalError("getCause");
        }
    }

    private static class TestInvocation extends Invocation {
        private final AtomicInteger detachCount = new AtomicInteger();
        private final Callable<Object> body;
        private final Object[] arguments;

        TestInvocation(Callable<Object> body, Object... arguments) {
            this.body = body;
            this.arguments = arguments;
        }

        @Override
        public Object[] getArguments() {
            return arguments;
        }

        @Override
        protected Object getTarget() {
            return this;
        }

        @Override
        protected Object proceed() throws Exception {
            return body.call();
        }

        @Override
        protected Callable<Object> detach(Callable<Object> continuation) {
            detachCount.incrementAndGet();
            return continuation;
        }
    }

    private static class TestExceptionFactory implements ExceptionFactory {
        @Override
        public RejectedException createRejectedException(Rejection rejection) {
            return new RejectedException(rejection);
        }

        @Override
        public RuntimeException createTimeoutException(String resourceName, Duration timeout) {
            return new IllegalStateException("timeout");
        }
    }
}
