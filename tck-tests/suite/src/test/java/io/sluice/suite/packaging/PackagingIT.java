package io.sluice.suite.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.cdi.interceptor.OuterInterceptor;
import io.sluice.servers.Archive;
import io.sluice.suite.fixture.RestApplication;
import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.Platform;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Every kind of application needs only the {@code sluice-cdi} dependency. */
@OnEachPlatform
class PackagingIT {
    private static final String ONE_CALL_RULES = """
            sluice.rule.work.rate=1/h
            sluice.rule.unscoped.resource=GET /unscoped
            sluice.rule.unscoped.rate=1/h
            """;
    private static final String ENDPOINT_RULE = ONE_CALL_RULES.substring(ONE_CALL_RULES.indexOf('\n'));
    private static final String DISCOVER_ALL_BEANS_XML =
            "<beans xmlns=\"https://jakarta.ee/xml/ns/jakartaee\" version=\"4.0\" bean-discovery-mode=\"all\"/>";

    private static TestApp createApp(String name) {
        return TestApp.create(name).withClasses(UnscopedResource.class, WorkService.class, WorkResource.class);
    }

    private static DeployedApp deploy(Host host, Archive archive) {
        return DeployedApp.of(host.getServer().deploy(archive));
    }

    private static void assertGuarded(DeployedApp app) {
        assertThat(app.getStatuses(2, "unscoped")).containsExactly(200, 429);
        assertThat(app.getStatuses(2, "work")).containsExactly(200, 429);
    }

    @Test
    void customMapper_endpointOrMethodRejection_replacesResponse(Host host) {
        TestApp mapperApp = createApp("mapper")
                .withClasses(CustomRejectionMapper.class)
                .withConfig(ONE_CALL_RULES)
                .customizeWar(war -> war.addTextFile("WEB-INF/beans.xml", DISCOVER_ALL_BEANS_XML));
        try (DeployedApp app = host.deploy(mapperApp)) {
            assertThat(app.getBodies(3, "unscoped")).containsExactly("ok", "custom unscoped", "custom unscoped");
            assertThat(app.getBodies(3, "work")).containsExactly("ok", "custom work", "custom work");
            assertThat(app.awaitIdle("GET /work")).isEqualTo(new ResourceCounts(3, 0, 0, 0, 0));
        }
    }

    @Test
    void deployment_sluiceDisabled_appliesNoRuleOrFallback(Host host) {
        try (DeployedApp app = host.deploy(createApp("off").withConfig(ONE_CALL_RULES + "sluice.enabled=false"))) {
            assertThat(app.getStatuses(2, "unscoped")).containsOnly(200);
            assertThat(app.getStatuses(2, "work")).containsOnly(200);
            assertThat(app.get("work/failing").status()).isEqualTo(500);
        }
    }

    @Test
    void deployment_jarMergedWithSluice_guardsOnce(Host host) {
        assumeTrue(
                Platform.current() == Platform.WELD, "only Weld puts the application and Sluice in one bean archive");

        try (DeployedApp app = host.deploy(
                createApp("merged").withClasses(OuterInterceptor.class).withConfig(ONE_CALL_RULES))) {
            assertGuarded(app);
        }
    }

    @Test
    void deployment_withoutRules_succeeds(Host host) {
        try (DeployedApp app = host.deploy(createApp("no-rules"))) {
            assertThat(app.getStatuses(2, "work")).containsOnly(200);
            assertThat(app.get("work/failing").body()).isEqualTo("fallback");
        }
    }

    @Test
    @OnEachPlatform(with = Capability.SERVER)
    void deployment_twoWarsWithoutBeans_succeedsAndSharesNoState(Host host) {
        Archive warWithoutBeans = Archive.createWar("no-beans")
                .addClasses(RestApplication.class, UnscopedResource.class)
                .addConfig(ENDPOINT_RULE)
                .addSluice();
        Archive warWithoutApplication = Archive.createWar("no-application")
                .addClasses(UnscopedResource.class)
                .addConfig(ENDPOINT_RULE)
                .addTextFile("WEB-INF/web.xml", """
                        <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
                          <servlet>
                            <servlet-name>jakarta.ws.rs.core.Application</servlet-name>
                          </servlet>
                          <servlet-mapping>
                            <servlet-name>jakarta.ws.rs.core.Application</servlet-name>
                            <url-pattern>/api/*</url-pattern>
                          </servlet-mapping>
                        </web-app>
                        """)
                .addSluice();
        try (DeployedApp first = deploy(host, warWithoutBeans);
                DeployedApp second = deploy(host, warWithoutApplication)) {
            assertThat(first.getStatuses(2, "unscoped")).containsExactly(200, 429);
            assertThat(second.getStatuses(2, "unscoped")).containsExactly(200, 429);
        }
    }

    @Test
    @OnEachPlatform(with = Capability.SERVER)
    void deployment_withoutJaxRs_succeeds(Host host) {
        Archive war = Archive.createWar("no-rest")
                .addClasses(WorkService.class, WorkServlet.class)
                .addConfig("sluice.rule.work.rate=1/h")
                .addSluice();
        try (DeployedApp app = deploy(host, war)) {
            assertThat(app.getBodies(2, "/work")).containsExactly("ok", "rejected");
        }
    }

    @Test
    @OnEachPlatform(with = Capability.EAR)
    void ear_sluiceAndRulesInLib_guardsModules(Host host) {
        Archive ear = Archive.createEar("ear-lib")
                .addModule(createApp("ear-lib").buildWarWithoutSluice())
                .addLibrary(Archive.createJar("rules").addConfig(ONE_CALL_RULES))
                .addSluice();
        try (DeployedApp app = deploy(host, ear)) {
            assertGuarded(app);
        }
    }

    @Test
    @OnEachPlatform(with = Capability.EAR)
    void ear_sluiceInLib_resolvesClientAddress(Host host) {
        Archive ear = Archive.createEar("ear-ip")
                .addModule(createApp("ear-ip").buildWarWithoutSluice())
                .addLibrary(Archive.createJar("rules").addConfig("""
                        sluice.trusted-proxies=none
                        sluice.rule.unscoped.resource=GET /unscoped
                        sluice.rule.unscoped.deny=ip is 127.0.0.0/8
                        """))
                .addSluice();
        try (DeployedApp app = deploy(host, ear)) {
            assertThat(app.getStatuses(1, "unscoped")).containsExactly(403);
        }
    }

    @Test
    @OnEachPlatform(with = Capability.EAR)
    void ear_sluiceAndRulesInWar_guardsThatWar(Host host) {
        try (DeployedApp app = deploy(
                host,
                Archive.createEar("ear-war")
                        .addModule(
                                createApp("ear-war").withConfig(ONE_CALL_RULES).buildWar()))) {
            assertGuarded(app);
        }
    }

    @Test
    @OnEachPlatform(with = Capability.EAR)
    void ear_sluiceInLibAndRulesInWar_failsUnlessRulesAreVisible(Host host) {
        Archive ear = Archive.createEar("ear-split")
                .addModule(createApp("ear-split").withConfig(ONE_CALL_RULES).buildWarWithoutSluice())
                .addSluice();

        if (Platform.current() == Platform.LIBERTY) {
            // Liberty starts an EAR's CDI container in the context of a WAR, so that WAR's rules are visible.
            try (DeployedApp app = deploy(host, ear)) {
                assertGuarded(app);
            }
        } else {
            assertThatThrownBy(() -> deploy(host, ear).close()).hasMessageContaining("sluice.rule.work.rate");
        }
    }

    @Test
    @OnEachPlatform(with = Capability.EAR)
    void ear_sluiceInLibAndRulesInTwoWars_failsDeployment(Host host) {
        Archive ear = Archive.createEar("ear-two").addSluice();
        for (String name : List.of("ear-two", "other")) {
            ear.addModule(Archive.createWar(name)
                    .addClasses(RestApplication.class, UnscopedResource.class)
                    .addConfig(ENDPOINT_RULE.replace("rule.unscoped", "rule." + name)));
        }

        if (Platform.current() == Platform.LIBERTY) {
            // Liberty reports an application as started even if its JAX-RS initialization has failed.
            try (DeployedApp app = deploy(host, ear)) {
                host.getServer().awaitLog("is in one WAR");
                assertThat(app.get("unscoped").status()).isGreaterThanOrEqualTo(404);
            }
        } else {
            assertThatThrownBy(() -> deploy(host, ear).close()).hasMessageContaining("is in one WAR");
        }
    }
}
