package io.sluice.suite.attributes;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A {@code bean:} attribute moves its guard after authentication only if the resolver may need the user. */
@OnEachPlatform
class ResolversIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("resolvers")
            .withClasses(ResolversApp.class, AttributesApp.class)
            .withConfig(formatOneCallRule("key")
                    + formatOneCallRule("catching")
                    + formatOneCallRule("intercepted")
                    + formatOneCallRule("tenant"))
            .deployForAllTests();

    private static String formatOneCallRule(String resolver) {
        return """
                sluice.rule.%1$s.resource=GET /%1$s
                sluice.rule.%1$s.rate=1/h
                sluice.rule.%1$s.per=bean:%1$s
                """.formatted(resolver);
    }

    @Test
    void resolver_readsOnlyRequest_runsBeforeAuthentication() {
        assertThat(app.getStatuses(2, "key", "Api-Key", "a", "User", "unauthorized"))
                .containsExactly(403, 429);
        assertThat(app.get("key", "Api-Key", "b").status()).isEqualTo(200);
    }

    @Test
    void resolver_readsPrincipal_runsAfterAuthentication() {
        assertThat(app.getStatuses(2, "catching", "User", "unauthorized")).containsOnly(403);
        assertThat(app.getStatuses(2, "catching", "User", "ann")).containsExactly(200, 429);
        assertThat(app.get("catching", "User", "bob").status()).isEqualTo(200);
        assertThat(app.awaitIdle("GET /catching")).isEqualTo(new ResourceCounts(2, 1, 0, 0, 0));
    }

    @Test
    void resolver_behindInterceptor_runsAfterAuthentication() {
        assertThat(app.getStatuses(2, "intercepted", "User", "ann")).containsExactly(200, 429);
        assertThat(app.get("intercepted", "User", "bob").status()).isEqualTo(200);
    }

    @Test
    void resolver_withInjection_seesStateSetByFilters() {
        assertThat(app.getStatuses(2, "tenant", "Tenant", "acme")).containsExactly(200, 429);
        assertThat(app.get("tenant", "Tenant", "zenith").status()).isEqualTo(200);
    }
}
