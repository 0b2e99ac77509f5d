package io.sluice.suite.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestApp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A rule may name exactly the endpoints that the application serves. */
@OnEachPlatform
class ResourceDiscoveryIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("discovery")
            .withClasses(DiscoveryApp.class)
            .withConfig("""
                    sluice.rule.words.resource=GET /zoo/animal/words
                    sluice.rule.words.rate=1/h
                    sluice.rule.rounds.resource=GET /zoo/keeper/rounds
                    sluice.rule.rounds.rate=1/h
                    sluice.rule.east.resource=GET /zoo/east%20wing
                    sluice.rule.east.rate=1/h
                    sluice.rule.listing.rate=100/s
                    """)
            .deployForAllTests();

    @Test
    void endpoint_declaredOnlyBySubtypeOfLocator_isGuarded() {
        assertThat(app.getStatuses(2, "zoo/animal/words")).containsExactly(200, 429);
    }

    @Test
    void override_misspelledSubtypeEndpoint_suggestsName() {
        assertThat(app.overrideRule("words", "resource", "GET /zoo/animal/wrods")
                        .body())
                .contains("did you mean GET /zoo/animal/words?");
    }

    @Test
    void endpoint_behindAbstractLocatorType_isGuardedAndValidated() {
        assertThat(app.getStatuses(2, "zoo/keeper/rounds")).containsExactly(200, 429);
        assertThat(app.overrideRule("rounds", "resource", "GET /zoo/keeper/ruonds")
                        .body())
                .contains("did you mean GET /zoo/keeper/rounds?");
    }

    @Test
    void locators_differingInEncodedLiteral_areDistinguished() {
        assertThat(app.getStatuses(2, "zoo/west%20wing")).containsOnly(200);
        assertThat(app.getStatuses(2, "zoo/east%20wing")).containsExactly(200, 429);
    }

    @Test
    void override_namesClientOnlyInterface_isInvalid() {
        assertThat(app.overrideRule("words", "resource", "GET /suppliers").body())
                .contains("'GET /suppliers' matches no");
    }

    @Test
    void override_viaWithUnmatchedAlternative_isInvalid() {
        assertThat(app.overrideRule("listing", "when", "via is listing|report-*")
                        .body())
                .contains("no @Guarded method or endpoint matches 'report-*'");
        assertThat(app.overrideRule("listing", "when", "via is listing|GET /zoo/*")
                        .body())
                .isEqualTo("applied");
    }

    @Test
    void guardList_jaxRsRuntimeResources_areExcluded() {
        assertThat(app.get("zoo/resources").body().lines())
                .contains("GET /control/counts")
                .noneMatch(name -> name.contains("wadl"));
    }
}
