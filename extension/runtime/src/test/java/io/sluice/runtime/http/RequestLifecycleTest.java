package io.sluice.runtime.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.sluice.Call;
import io.sluice.fault.StackLimit;
import io.sluice.runtime.RuntimeFixture;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.context.RequestView;
import java.security.Principal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RequestLifecycleTest {
    private static final String ENDPOINT = "GET /orders";
    private static final Map<String, String> ONE_REQUEST_PER_KEY = Map.of(
            "sluice.rule.r.resource", ENDPOINT, "sluice.rule.r.rate", "1/h", "sluice.rule.r.per", "bean:resolver");

    @RegisterExtension
    final RuntimeFixture fixture = new RuntimeFixture();

    static List<Named<Function<Call, String>>> listIdentityResolvers() {
        return List.of(
                named("propagates the signal", call -> call.value("principal")),
                named("catches the signal", call -> {
                    try {
                        return call.value("principal");
                    } catch (Throwable _) {
                        return "anonymous";
                    }
                }),
                named("wraps the signal", call -> {
                    try {
                        return call.value("principal");
                    } catch (Throwable e) {
                        throw new IllegalStateException(e);
                    }
                }));
    }

    @ParameterizedTest
    @MethodSource("listIdentityResolvers")
    void admission_resolverReadsIdentity_isDeferredUntilAfterAuthentication(Function<Call, String> resolver) {
        SluiceRuntime runtime = fixture.start(ONE_REQUEST_PER_KEY, resolver);

        for (String user : List.of("ann", "bob")) {
            RequestLifecycle request = beginRequest(runtime, user);
            assertThat(request.admitBeforeAuthentication()).isNull();
            assertThat(request.isAdmitted()).isFalse();
            assertThat(request.admitAfterAuthentication()).isNull();
            assertThat(request.isAdmitted()).isTrue();
        }
        assertThat(beginRequest(runtime, "ann").admitAfterAuthentication()).isNotNull();
    }

    @Test
    void request_atEveryStackDepth_releasesSlot() {
        SluiceRuntime runtime = fixture.start(
                Map.of("sluice.rule.r.resource", ENDPOINT, "sluice.rule.r.concurrency", "1"), _ -> "unused");

        StackLimit.sweepDepths(frameCount -> {
            RequestLifecycle request = beginRequest(runtime, "ann");
            boolean overflowed = StackLimit.overflowsAt(frameCount, () -> {
                request.admitBeforeAuthentication();
                request.onResponseStatus(200);
                request.finishPermit();
            });
            assertThat(runtime.sluice().guard(ENDPOINT).stats().inFlight()).isZero();
            return overflowed;
        });

        assertThat(runtime.sluice().guard(ENDPOINT).stats().admitted()).isPositive();
        assertThat(runtime.sluice().guard(ENDPOINT).stats().refused()).isZero();
    }

    @Test
    void admission_resolverCatchesException_doesNotRunItsHandler() {
        List<Exception> caught = new ArrayList<>();
        SluiceRuntime runtime = fixture.start(ONE_REQUEST_PER_KEY, call -> {
            try {
                return call.value("principal");
            } catch (Exception e) {
                caught.add(e);
                return "anonymous";
            }
        });
        RequestLifecycle request = beginRequest(runtime, "ann");

        assertThat(request.admitBeforeAuthentication()).isNull();
        assertThat(request.isAdmitted()).isFalse();
        assertThat(caught).isEmpty();
    }

    @Test
    void admission_resolverReadsNoIdentity_runsOnceBeforeAuthentication() {
        SluiceRuntime runtime = fixture.start(ONE_REQUEST_PER_KEY, _ -> "key");
        RequestLifecycle request = beginRequest(runtime, "ann");

        assertThat(request.admitBeforeAuthentication()).isNull();
        assertThat(request.isAdmitted()).isTrue();
        assertThat(request.admitAfterAuthentication()).isNull();
        assertThat(beginRequest(runtime, "bob").admitBeforeAuthentication()).isNotNull();
    }

    private static RequestLifecycle beginRequest(SluiceRuntime runtime, String user) {
        return new EndpointGuard(runtime, ENDPOINT).beginRequest(user, (name, _) -> new UserRequest(name));
    }

    private static final class UserRequest extends RequestView {
        private final String user;

        UserRequest(String user) {
            this.user = user;
        }

        @Override
        public String getPeerAddress() {
            return null;
        }

        @Override
        public List<String> getHeaderValues(String name) {
            return List.of();
        }

        @Override
        public List<String> getQueryValues(String name) {
            return List.of();
        }

        @Override
        public String getPathVariable(String name) {
            return null;
        }

        @Override
        public String getCookieValue(String name) {
            return null;
        }

        @Override
        protected Principal readPrincipal() {
            return () -> user;
        }

        @Override
        protected boolean isUserInRole(String role) {
            return false;
        }
    }
}
