package io.sluice.suite.naming;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.Platform;
import io.sluice.suite.harness.RawHttpConnection;
import io.sluice.suite.harness.TestApp;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An endpoint has the same name on every platform, and no variant of a request path bypasses its rules. */
@OnEachPlatform
class EndpointNamingIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("naming")
            .withClasses(EndpointNamingApp.class)
            .withFile("META-INF/services/jakarta.ws.rs.core.Feature", EndpointNamingApp.OtherFeature.class.getName())
            .withConfig("""
                    sluice.rule.rejecting.resource=GET /orders/{id}, GET /orders/{id}/returns/{line}
                    sluice.rule.rejecting.rate=0/s
                    sluice.rule.writes.resource=POST|PUT /orders/**
                    sluice.rule.writes.rate=2/h
                    sluice.rule.notes.resource=GET /orders/{id}/notes/{line}
                    sluice.rule.notes.rate=1/h
                    sluice.rule.contract.resource=GET /contract/first
                    sluice.rule.contract.rate=1/h
                    sluice.rule.cats.resource=GET /cats/all
                    sluice.rule.cats.rate=1/h
                    sluice.rule.unscoped.resource=GET /unscoped
                    sluice.rule.unscoped.rate=1/h
                    sluice.rule.method.resource=UnscopedResource.getGuarded
                    sluice.rule.method.rate=1/h
                    """)
            .deployForAllTests();

    @ParameterizedTest
    @CsvSource({
        "GET,orders/1",
        "HEAD,orders/1",
        "GET,orders/1/",
        "GET,orders/1;a=b",
        "GET,orders;a=b/1",
        "GET,orders/1?a=b",
        "GET,orders/1/returns/2",
        "HEAD,orders/1/returns/2",
        "GET,orders/1/returns/2/",
        "GET,orders/1/returns;a=b/2",
        "GET,orders;a=lines/1;lines=1/returns/lines",
        "GET,orders/1/returns/%32",
        "HEAD,orders;a=b/1/?a=b"
    })
    void request_equivalentPathOrHead_matchesRule(String method, String path) throws IOException {
        assertThat(RawHttpConnection.requestStatus(app, method, path)).isEqualTo(429);
    }

    @ParameterizedTest
    @CsvSource({
        "/orders/1",
        "orders//1",
        "orders/1//",
        "%6Frders/1",
        "orders/%31",
        "orders/./1",
        "cats/../orders/1",
        "orders%2F1",
        "orders/1//returns/2",
        "orders/1/%72eturns/2",
        "orders/1/lines/../returns/2",
        "orders/1/returns//2",
        "orders/1/;a=b",
        "orders/;a=b/1",
        "orders/%2e/1",
        "orders/1%3Ba=b",
        "../%61pi/orders/1",
        "../api;a=b/orders/1"
    })
    void request_platformDependentPath_isRejectedOrNotServed(String path) throws IOException {
        assertThat(RawHttpConnection.requestStatus(app, "GET", path)).isGreaterThanOrEqualTo(400);
    }

    @Test
    void pattern_matchingSeveralEndpoints_sharesOneLimit() {
        assertThat(app.send("POST", "orders", null).status()).isEqualTo(200);
        assertThat(app.send("PUT", "orders", null).status()).isEqualTo(200);
        assertThat(app.send("POST", "orders", null).status()).isEqualTo(429);
    }

    @Test
    void subResource_behindLocator_isNamedAfterLocator() {
        assertThat(app.get("orders/1/lines/2").status()).isEqualTo(200);
        assertThat(app.get("orders/3/lines/4").status()).isEqualTo(200);

        assertThat(app.awaitIdle("GET /orders/{id}/lines/{line}").admitted()).isEqualTo(2);
    }

    @Test
    void subResource_locatorReturnsObject_isNamedAfterLocator() {
        assertThat(app.getStatuses(2, "orders/1/notes/2")).containsExactly(200, 429);
    }

    @Test
    void subResource_recursiveLocator_createsNoNewNames() {
        assertThat(app.get("orders/tree/a").status()).isEqualTo(200);
        assertThat(app.get("orders/tree/a/b/c/d").status()).isEqualTo(200);

        assertThat(app.awaitIdle("GET /orders/tree/{child}").admitted()).isEqualTo(2);
    }

    @Test
    void endpoint_inheritedAnnotations_isNamedAfterConcreteResource() {
        assertThat(app.getStatuses(2, "contract/first")).containsExactly(200, 429);
        assertThat(app.getStatuses(2, "cats/all")).containsExactly(200, 429);
        assertThat(app.getStatuses(2, "dogs/all")).containsOnly(200);
    }

    @Test
    void endpoint_allAnnotationsOnInterface_isGuarded(Host host) {
        assumeTrue(
                Platform.current() == Platform.WILDFLY, "only WildFly discovers a resource class without annotations");
        TestApp interfaceApp = TestApp.create("contract")
                .withClasses(InterfaceResourceApp.class)
                .withConfig("""
                sluice.rule.parcels.resource=GET /parcels
                sluice.rule.parcels.rate=1/h
                """);
        try (DeployedApp deployed = host.deploy(interfaceApp)) {
            assertThat(deployed.getStatuses(2, "parcels")).containsExactly(200, 429);
        }
    }

    @Test
    void endpoint_unscopedResourceClass_isGuarded() {
        assertThat(app.getStatuses(2, "unscoped")).containsExactly(200, 429);
        assertThat(app.getBodies(2, "unscoped/guarded")).containsExactly("ok", "rejected");
    }
}
