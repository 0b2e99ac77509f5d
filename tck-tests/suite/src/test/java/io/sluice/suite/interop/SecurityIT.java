package io.sluice.suite.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.console.app.TestAuthenticationMechanism;
import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestApp;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The order of the guard relative to Jakarta Security, {@code web.xml} and {@code @RolesAllowed}. */
@OnEachPlatform(with = Capability.SECURITY)
class SecurityIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("security")
            .withClasses(SecurityApp.class, TestAuthenticationMechanism.class)
            .withConfig("""
                    sluice.rule.each.resource=GET /secured/endpoint, method
                    sluice.rule.each.rate=1/h
                    sluice.rule.each.per=resource, principal
                    sluice.rule.members.resource=GET /secured/members
                    sluice.rule.members.allow=role is member
                    sluice.rule.allowed.resource=GET /secured/allowed
                    sluice.rule.allowed.rate=1/h
                    sluice.rule.allowed.unless=role is nobody
                    sluice.rule.constrained.resource=GET /secured/constrained
                    sluice.rule.constrained.rate=1/h
                    """)
            .customizeWar(war -> war.addTextFile("WEB-INF/web.xml", """
                    <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
                      <context-param>
                        <param-name>resteasy.role.based.security</param-name>
                        <param-value>true</param-value>
                      </context-param>
                      <security-constraint>
                        <web-resource-collection>
                          <web-resource-name>constrained</web-resource-name>
                          <url-pattern>/api/secured/constrained</url-pattern>
                        </web-resource-collection>
                        <auth-constraint><role-name>member</role-name></auth-constraint>
                      </security-constraint>
                      <security-role><role-name>member</role-name></security-role>
                    </web-app>
                    """))
            .deployForAllTests();

    private static List<Integer> callTwice(String path, String userAndRole) {
        return app.getStatuses(2, "secured/" + path, "Authorization", "Test " + userAndRole);
    }

    @ParameterizedTest
    @ValueSource(strings = {"endpoint", "method"})
    void perPrincipal_containerAuthentication_limitsEachUser(String path) {
        assertThat(callTwice(path, "ann member")).containsExactly(200, 429);
        assertThat(callTwice(path, "bob member")).containsExactly(200, 429);
    }

    @Test
    void roleCondition_containerAuthentication_readsContainerRoles() {
        assertThat(callTwice("members", "ann member")).containsOnly(200);
        assertThat(callTwice("members", "bob guest")).containsOnly(403);
        assertThat(app.get("secured/members").status()).isEqualTo(403);
    }

    @ParameterizedTest
    @ValueSource(strings = {"allowed", "constrained"})
    void request_deniedByContainerSecurity_consumesNothing(String path) {
        assertThat(app.get("secured/" + path).status()).isIn(401, 403);
        assertThat(callTwice(path, "bob guest")).containsOnly(403);

        assertThat(callTwice(path, "ann member")).containsExactly(200, 429);
    }
}
