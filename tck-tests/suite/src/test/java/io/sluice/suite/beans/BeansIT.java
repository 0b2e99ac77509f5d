package io.sluice.suite.beans;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.Platform;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@OnEachPlatform
class BeansIT {
    private static final String RATE_REJECTION = "threw a rejection for RATE";
    private static final String APP_CONTEXT =
            " loader=true jndi=" + Platform.current().hasCapability(Capability.SERVER);

    @RegisterExtension
    static final DeployedApp app = TestApp.create("beans")
            .withClasses(BeansApp.class, AsyncBeansApp.class, RecursionApp.class)
            .withFile("marker.txt", "")
            .withConfig("""
                    sluice.rule.plain.rate=3/h
                    sluice.rule.both.rate=2/h
                    sluice.rule.fallback.breaker.error-count=1
                    sluice.rule.fallback.breaker.open-for=1h
                    sluice.rule.external.rate=1/h
                    sluice.rule.primitive.rate=1/h
                    sluice.rule.named.rate=1/h
                    sluice.rule.shared.rate=2/h
                    sluice.rule.each.resource=ClassLevelBean.callFirst, ClassLevelBean.callSecond, stereotyped, NoteRepository.*, Catalog.getCached
                    sluice.rule.each.rate=1/h
                    sluice.rule.each.per=resource
                    sluice.rule.rejecting.resource=ClassLevelBean.callRejecting
                    sluice.rule.rejecting.refuse=100%
                    sluice.rule.single.concurrency=1
                    sluice.rule.leaf.concurrency=8
                    sluice.rule.recursive.concurrency=100000
                    sluice.rule.cancelled.concurrency=1
                    sluice.rule.cancelled.max-wait=forever
                    sluice.rule.queued.concurrency=1
                    sluice.rule.queued.max-wait=forever
                    sluice.rule.wait-timeout.concurrency=1
                    sluice.rule.wait-timeout.max-wait=100ms
                    sluice.rule.stage-timeout.timeout=100ms
                    sluice.rule.pooled-stage.pool=1
                    sluice.rule.pooled.pool=1
                    sluice.rule.pooled.max-waiting=1
                    sluice.rule.pool-timeout.pool=1
                    sluice.rule.pool-timeout.timeout=1s
                    sluice.rule.interruptible.pool=1
                    sluice.rule.interruptible.timeout=100ms
                    sluice.rule.single-thread.pool=1
                    """)
            .deployForAllTests();

    private static String callBean(String path) {
        return app.get("call/" + path).body();
    }

    private static String callAsyncBean(String path) {
        return app.get("stage/" + path).body();
    }

    @Test
    void guardedMethod_withoutHandler_propagatesExceptionsAndCountsEachCallOnce() {
        assertThat(Stream.of("ok", "unchecked", "checked", "ok").map(behavior -> callBean("plain/" + behavior)))
                .containsExactly("ok", "threw IllegalStateException", "threw IOException", RATE_REJECTION);
        assertThat(app.getCounts("plain")).isEqualTo(new ResourceCounts(3, 1, 2, 0, 0));
    }

    @Test
    void guardedMethod_calledAtEveryStackDepth_losesNoSlot() {
        assertThat(app.getBodies(10, "recursion/leaf")).containsOnly("overflowed");

        ResourceCounts counts = app.getCounts("leaf");
        assertThat(counts.admitted()).isPositive();
        assertThat(counts).isEqualTo(new ResourceCounts(counts.admitted(), 0, counts.failed(), 0, 0));
    }

    @Test
    void guardedMethod_recursesUntilOverflow_losesNoSlot() {
        assertThat(app.getBodies(10, "recursion/nested")).containsOnly("overflowed");

        ResourceCounts counts = app.getCounts("recursive");
        assertThat(counts.admitted()).isPositive();
        assertThat(counts).isEqualTo(new ResourceCounts(counts.admitted(), 0, counts.admitted(), 0, 0));
    }

    @Test
    void handlers_bothDeclared_splitRejectionsAndFailures() {
        assertThat(Stream.of("ok", "checked", "ok").map(behavior -> callBean("both/" + behavior)))
                .containsExactly("ok", "fallback checked IOException", "rejected ok both");
        assertThat(app.getCounts("both")).isEqualTo(new ResourceCounts(2, 1, 1, 0, 0));
    }

    @Test
    void fallback_withoutOnReject_handlesRejectionsAndFailures() {
        assertThat(app.getBodies(2, "call/fallback/unchecked"))
                .containsExactly("fallback unchecked IllegalStateException", "fallback unchecked RejectedException");
    }

    @Test
    void handlers_inAnotherBean_areInvoked() {
        assertThat(app.getBodies(2, "call/external/unchecked"))
                .containsExactly("fallback from static method", "rejected from bean instance");
    }

    @Test
    void fallback_overloaded_handlesOnlyDeclaredExceptionTypes() {
        assertThat(Stream.of("checked", "unchecked", "invalid-argument")
                        .map(behavior -> callBean("overloaded/" + behavior)))
                .containsExactly("handled IOException", "handled IllegalStateException", "threw NumberFormatException");
    }

    @Test
    void guardedMethod_callerError_countsNoFailureAndSkipsFallback() {
        assertThat(callBean("ignoring/invalid-argument")).isEqualTo("threw NumberFormatException");
        assertThat(callBean("ignoring/404")).isEqualTo("threw WebApplicationException");
        assertThat(app.getCounts("ignoring").failed()).isZero();

        assertThat(Stream.of("408", "429", "503").map(status -> callBean("ignoring/" + status)))
                .allMatch(response -> response.startsWith("fallback"));
        assertThat(app.getCounts("ignoring").failed()).isEqualTo(3);
    }

    @Test
    void nestedRejection_outerHasOnReject_isHandledAndCountsNoFailure() {
        assertThat(callBean("outer/x")).isEqualTo("rejected x rejecting");
        assertThat(app.getCounts("outer")).isEqualTo(new ResourceCounts(1, 0, 0, 0, 0));
    }

    @Test
    void handler_primitiveSignature_receivesAndReturnsPrimitives() {
        assertThat(app.getBodies(2, "call/primitive/7")).containsExactly("7", "-7");
    }

    @Test
    void classAnnotation_withoutName_namesEachMethodUnlessOverridden() {
        assertThat(Stream.of("first", "second", "named"))
                .allSatisfy(method ->
                        assertThat(app.getBodies(2, "call/" + method + "/x")).containsExactly("ok", RATE_REJECTION));
        assertThat(app.getCounts("ClassLevelBean.callNamed").admitted()).isZero();
    }

    @Test
    void classAnnotation_withName_sharesOneResourceAndExcludesHandler() {
        assertThat(Stream.of("read", "write", "read").map(method -> callBean(method + "/x")))
                .containsExactly("ok", "ok", "rejected");
        assertThat(app.getCounts("shared")).isEqualTo(new ResourceCounts(2, 1, 0, 0, 0));
    }

    @Test
    void classAnnotation_overloadOfHandlerName_isGuarded() {
        assertThat(app.getBodies(2, "call/page/x")).containsExactly("ok", RATE_REJECTION);
        assertThat(callBean("find/unchecked")).isEqualTo("cached");
    }

    @Test
    void guardedMethod_stereotypedInheritedOrGeneric_isGuarded() {
        assertThat(Stream.of("stereotyped", "inherited", "generic"))
                .allSatisfy(method ->
                        assertThat(app.getBodies(2, "call/" + method + "/x")).containsExactly("ok", RATE_REJECTION));
    }

    @Test
    void stage_incomplete_holdsSlotAndRejectionFailsStage() {
        assertThat(callAsyncBean("start/single/s1")).isEqualTo("RUNNING");
        assertThat(callAsyncBean("call/single/s2")).isEqualTo("failed with a rejection for CONCURRENCY");

        app.releaseLatch("s1");

        assertThat(callAsyncBean("join/s1")).isEqualTo("s1");
        assertThat(app.getCounts("single")).isEqualTo(new ResourceCounts(1, 1, 0, 0, 0));
    }

    @Test
    void stage_cancelled_releasesSlotOrLeavesQueue() {
        callAsyncBean("start/cancelled/c1");
        callAsyncBean("start/cancelled/c2");
        assertThat(app.getCounts("cancelled").waiting()).isOne();

        callAsyncBean("cancel/c2");
        callAsyncBean("cancel/c1");

        assertThat(app.getCounts("cancelled"))
                .returns(1L, ResourceCounts::admitted)
                .returns(0L, ResourceCounts::failed)
                .returns(0L, ResourceCounts::inFlight)
                .returns(0L, ResourceCounts::waiting);
    }

    @Test
    void stage_abandonedByCaller_keepsSlotAndCountsOutcome() {
        callAsyncBean("start/abandoned/a1");

        assertThat(callAsyncBean("abandon/a1")).isEqualTo("true");
        assertThat(app.getCounts("abandoned")).isEqualTo(new ResourceCounts(1, 0, 0, 1, 0));

        app.releaseLatch("a1");

        assertThat(app.awaitIdle("abandoned")).isEqualTo(new ResourceCounts(1, 0, 1, 0, 0));
    }

    @Test
    void stage_queued_doesNotBlockAndRunsInApplicationContext() {
        callAsyncBean("start/queued/q1");
        assertThat(callAsyncBean("start/queued/q2")).isEqualTo("RUNNING");

        app.releaseLatch("q2");
        app.releaseLatch("q1");

        assertThat(callAsyncBean("join/q2")).endsWith(APP_CONTEXT);
        assertThat(app.getCounts("queued")).isEqualTo(new ResourceCounts(2, 0, 0, 0, 0));
    }

    @Test
    void stage_maxWaitExceeded_invokesHandler() {
        callAsyncBean("start/wait-timeout/i1");

        assertThat(callAsyncBean("call/wait-timeout/i2")).isEqualTo("handled RejectedException");
    }

    @Test
    void stage_syncOrAsyncFailure_propagatesAsWithoutGuard() {
        assertThat(callAsyncBean("call/failing-stage/sync")).isEqualTo("threw IllegalStateException");
        assertThat(callAsyncBean("call/failing-stage/async")).isEqualTo("failed with IllegalStateException");
        assertThat(app.getCounts("failing-stage")).isEqualTo(new ResourceCounts(2, 0, 2, 0, 0));
    }

    @Test
    void stage_syncOrAsyncFailure_invokesFallback() {
        assertThat(Stream.of("sync", "async").map(behavior -> callAsyncBean("call/recovered/" + behavior)))
                .containsOnly("handled IllegalStateException");
    }

    @Test
    void stage_timedOut_keepsSlotUntilComplete() {
        assertThat(callAsyncBean("call/stage-timeout/l1")).isEqualTo("handled GuardTimeoutException");
        assertThat(app.getCounts("stage-timeout")).isEqualTo(new ResourceCounts(1, 0, 1, 1, 0));

        app.releaseLatch("l1");

        assertThat(app.awaitIdle("stage-timeout")).isEqualTo(new ResourceCounts(1, 0, 1, 0, 0));
    }

    @Test
    void pooledMethod_timedOut_keepsSlotUntilComplete() {
        assertThat(callAsyncBean("call/pool-timeout/h1")).isEqualTo("threw GuardTimeoutException");
        assertThat(callAsyncBean("call/pool-timeout/h2")).isEqualTo("threw GuardTimeoutException");
        assertThat(app.getCounts("pool-timeout")).isEqualTo(new ResourceCounts(2, 0, 2, 1, 0));

        app.releaseLatch("h1");

        assertThat(app.awaitIdle("pool-timeout").failed()).isEqualTo(2);
        assertThat(app.get("control/arrivals/h2").body()).isEqualTo("0");
    }

    @Test
    void pooledMethod_timedOut_isInterrupted() {
        assertThat(callAsyncBean("call/interruptible/x")).isEqualTo("threw GuardTimeoutException");
        assertThat(app.awaitIdle("interruptible")).isEqualTo(new ResourceCounts(1, 0, 1, 0, 0));
    }

    @Test
    void pooledStage_blockingBody_doesNotBlockCaller() {
        assertThat(callAsyncBean("start/pooled-stage/m1")).isEqualTo("RUNNING");

        app.releaseLatch("m1");

        assertThat(callAsyncBean("join/m1")).isEqualTo("m1");
    }

    @Test
    void pool_queueFull_rejectsUntilRuleEnlargesPool() {
        var first = app.sendAsync("stage/call/pooled/p1");
        app.awaitArrivals("p1", 1);
        var queued = app.sendAsync("stage/call/pooled/p1");
        app.awaitCounts("pooled", counts -> counts.inFlight() == 2);
        assertThat(callAsyncBean("call/pooled/p1")).isEqualTo("threw a rejection for CONCURRENCY");
        assertThat(app.get("control/arrivals/p1").body()).isEqualTo("1");

        app.overrideRule("pooled", "pool", "3");
        var third = app.sendAsync("stage/call/pooled/p1");
        app.awaitArrivals("p1", 3);
        app.releaseLatch("p1");

        assertThat(Stream.of(first, queued, third))
                .allMatch(response -> response.join().body().equals("p1"));
    }

    @Test
    void pooledMethod_onPoolThread_hasApplicationContextAndPropagatesExceptions() {
        assertThat(callAsyncBean("call/context/x")).isEqualTo("thread=sluice-pool-single-thread" + APP_CONTEXT);
        assertThat(callAsyncBean("call/failing/checked")).isEqualTo("threw IOException");
    }

    @Test
    void pooledMethod_reentrantCall_doesNotDeadlock() {
        assertThat(callAsyncBean("call/reentrant/x")).startsWith("thread=sluice-pool-single-thread");
    }
}
