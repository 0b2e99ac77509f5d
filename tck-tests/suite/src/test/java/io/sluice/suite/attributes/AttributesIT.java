package io.sluice.suite.attributes;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.RawHttpConnection;
import io.sluice.suite.harness.TestApp;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@OnEachPlatform
class AttributesIT {
    private static final String FORWARDED_FOR = "X-Forwarded-For";

    @RegisterExtension
    static final DeployedApp app = TestApp.create("attributes")
            .withClasses(AttributesApp.class)
            .withConfig(formatAttributeRule("header", "header:X-Key")
                    + formatAttributeRule("query", "query:key")
                    + formatAttributeRule("cookie", "cookie:key")
                    + formatAttributeRule("path", "path:id")
                    + formatAttributeRule("ip", "ip")
                    + formatUserRule("principal", "principal")
                    + formatUserRule("caller", "caller")
                    + formatUserRule("role", "role")
                    + formatUserRule("realm", "bean:realm")
                    + """
                    sluice.trusted-proxies=127.0.0.0/8, 10.0.0.0/8
                    sluice.resources=programmatic
                    sluice.rule.cost.resource=/by/attribute/**
                    sluice.rule.cost.when=path:attribute is cost
                    sluice.rule.cost.rate=10/h
                    sluice.rule.cost.cost=query:units
                    sluice.rule.denylist.resource=/by/attribute/**
                    sluice.rule.denylist.when=path:attribute is denylist
                    sluice.rule.denylist.deny=header:X-Kind is blocked, query:kind is blocked, cookie:kind is blocked, ip is 192.0.2.0/24|2001:db8:bad::/48
                    sluice.rule.before-auth.resource=/by/before-auth
                    sluice.rule.before-auth.rate=2/h
                    sluice.rule.staff.resource=/by/user/*
                    sluice.rule.staff.when=path:rule is staff
                    sluice.rule.staff.allow=role is admin|plan-g*
                    sluice.rule.order.rate=1/h
                    sluice.rule.order.per=arg:0.tenant.id, arg:0.labels.region
                    sluice.rule.items.deny=arg:0 is recalled
                    sluice.rule.nested.rate=1/h
                    sluice.rule.nested.per=header:X-Key, path:shop, principal
                    sluice.rule.pooled.pool=1
                    sluice.rule.inside-pool.rate=1/h
                    sluice.rule.inside-pool.per=header:X-Key
                    sluice.rule.inside-pool.when=via is pooled
                    sluice.rule.database.rate=1/h
                    sluice.rule.database.per=via
                    sluice.rule.database.unless=via is 'GET /by/admin'
                    sluice.rule.programmatic.rate=1/h
                    sluice.rule.programmatic.per=query:key
                    sluice.rule.from-servlet.rate=1/h
                    sluice.rule.from-servlet.per=query:key, cookie:key, header:X-Key, ip
                    """)
            .deployForAllTests();

    private static String formatAttributeRule(String id, String attribute) {
        return formatOneCallRule(id, "/by/attribute/**", "path:attribute", attribute);
    }

    private static String formatUserRule(String id, String attribute) {
        return formatOneCallRule(id, "/by/user/*", "path:rule", attribute);
    }

    private static String formatOneCallRule(String id, String resource, String selector, String attribute) {
        return """
                sluice.rule.%1$s.resource=%2$s
                sluice.rule.%1$s.when=%3$s is %1$s
                sluice.rule.%1$s.rate=1/h
                sluice.rule.%1$s.per=%4$s
                """.formatted(id, resource, selector, attribute);
    }

    @Test
    void perHeader_anyCaseOrRepetition_limitsEachValue() {
        assertThat(app.getStatuses(2, "by/attribute/header/0", "X-Key", "a")).containsExactly(200, 429);
        assertThat(app.get("by/attribute/header/0", "x-key", "a").status()).isEqualTo(429);
        assertThat(app.get("by/attribute/header/0", "X-Key", "a", "X-Key", "new")
                        .status())
                .isEqualTo(429);
        assertThat(app.get("by/attribute/header/0", "X-Key", "b").status()).isEqualTo(200);
        assertThat(app.getStatuses(2, "by/attribute/header/0")).containsExactly(200, 429);
    }

    @Test
    void perQuery_anyEncoding_limitsEachValue() {
        assertThat(app.getStatuses(2, "by/attribute/query/0?key=a")).containsExactly(200, 429);
        assertThat(app.get("by/attribute/query/0?key=%61&key=new").status()).isEqualTo(429);
        assertThat(app.get("by/attribute/query/0?%6Bey=a").status()).isEqualTo(429);
        assertThat(app.get("by/attribute/query/0?key=b").status()).isEqualTo(200);
    }

    @Test
    void perCookie_amongOtherCookies_limitsEachValue() {
        assertThat(app.get("by/attribute/cookie/0", "Cookie", "key=a").status()).isEqualTo(200);
        assertThat(app.get("by/attribute/cookie/0", "Cookie", "other=1; key=a").status())
                .isEqualTo(429);
        assertThat(app.get("by/attribute/cookie/0", "Cookie", "key=b").status()).isEqualTo(200);
    }

    @Test
    void perPath_anyEncoding_limitsEachValue() {
        assertThat(app.get("by/attribute/path/a").status()).isEqualTo(200);
        assertThat(app.get("by/attribute/path/%61").status()).isEqualTo(429);
        assertThat(app.get("by/attribute/path/a;new=1").status()).isEqualTo(429);
        assertThat(app.get("by/attribute/path/b").status()).isEqualTo(200);
    }

    @Test
    void perIp_spoofedForwardedFor_keepsClientKey() {
        assertThat(app.get("by/attribute/ip/0", FORWARDED_FOR, "203.0.113.1").status())
                .isEqualTo(200);
        assertThat(app.get("by/attribute/ip/0", FORWARDED_FOR, "198.51.100.1, 203.0.113.1")
                        .status())
                .isEqualTo(429);
        assertThat(app.get("by/attribute/ip/0", FORWARDED_FOR, "203.0.113.2").status())
                .isEqualTo(200);
        assertThat(app.get("by/attribute/ip/0", FORWARDED_FOR, "2001:db8::1").status())
                .isEqualTo(200);
        assertThat(app.get("by/attribute/ip/0", FORWARDED_FOR, "2001:DB8:0:0:ffff::2")
                        .status())
                .isEqualTo(429);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "203.0.113.9, 10.1.1.1            | 203.0.113.9",
                "10.9.9.9, 203.0.113.9, 10.1.1.1  | 203.0.113.9",
                "malformed, 203.0.113.9            | 203.0.113.9",
                "203.0.113.9:51234                | 203.0.113.9",
                "::ffff:203.0.113.9               | 203.0.113.9",
                "::FFFF:cb00:7109                 | 203.0.113.9",
                "203.0.113.9, ::ffff:10.1.1.1     | 203.0.113.9",
                "2001:0DB8:0000::0001             | 2001:db8:0:0:0:0:0:1",
                "[2001:db8::1]                    | 2001:db8:0:0:0:0:0:1",
                "203.0.113.9,, ,                  | 203.0.113.9",
                "[2001:db8::1]:443                | 2001:db8:0:0:0:0:0:1",
                "203.0.113.9, localhost           | 127.0.0.1",
                "203.0.113.9, unknown, 10.1.1.1   | 10.1.1.1",
                "10.2.2.2, 10.1.1.1               | 10.2.2.2",
                ",                                | 127.0.0.1"
            })
    void ip_forwardedForChain_isRightmostUntrustedHop(String forwardedFor, String expectedAddress) {
        assertThat(app.get("by/value?attribute=ip", FORWARDED_FOR, forwardedFor).body())
                .isEqualTo(expectedAddress);
    }

    @Test
    void ip_severalForwardedForHeaders_usesLastHop() {
        assertThat(app.get("by/value?attribute=ip", FORWARDED_FOR, "198.51.100.1", FORWARDED_FOR, "203.0.113.9")
                        .body())
                .isEqualTo("203.0.113.9");
    }

    @Test
    void deny_blockedValueAmongOthers_rejects() {
        String path = "by/attribute/denylist/0";

        assertThat(app.get(path, "X-Kind", "allowed", "X-Kind", "blocked").status())
                .isEqualTo(403);
        assertThat(app.get(path + "?kind=allowed&kind=blocked").status()).isEqualTo(403);
        assertThat(app.get(path, FORWARDED_FOR, "10.0.0.1, 192.0.2.7").status()).isEqualTo(403);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "::ffff:192.0.2.7",
                "::ffff:c000:207",
                "192.0.2.7:80",
                "2001:DB8:0BAD:0::1",
                "[2001:db8:bad::1]:443",
                "2001:db8:bad::1%eth0"
            })
    void deny_anyNotationOfBlockedAddress_rejects(String address) {
        assertThat(app.get("by/attribute/denylist/0", FORWARDED_FOR, address).status())
                .isEqualTo(403);
    }

    @Test
    void attributes_malformedValues_causeNoServerError() throws IOException {
        assertThat(RawHttpConnection.requestStatus(
                        app, "GET", "by/attribute/denylist/0", "Cookie: =;;\"; kind", FORWARDED_FOR + ": [:%]:"))
                .isIn(200, 400);
    }

    @Test
    void cost_fromAttribute_consumesThatAmountAndAtLeastOne() {
        assertThat(app.getStatuses(2, "by/attribute/cost/0?units=8")).containsExactly(200, 429);
        assertThat(app.getStatuses(3, "by/attribute/cost/0?units=-5")).containsExactly(200, 200, 429);
    }

    @Test
    void rule_withoutUserAttribute_runsBeforeAuthentication() {
        assertThat(app.getStatuses(3, "by/before-auth", "User", "unauthorized")).containsExactly(403, 403, 429);
    }

    @ParameterizedTest
    @CsvSource({"principal", "caller"})
    void rule_withUserAttribute_runsAfterAuthentication(String rule) {
        assertThat(app.getStatuses(2, "by/user/" + rule, "User", "unauthorized"))
                .containsOnly(403);
        assertThat(app.getStatuses(2, "by/user/" + rule, "User", "ann")).containsExactly(200, 429);
        assertThat(app.get("by/user/" + rule, "User", "bob").status()).isEqualTo(200);
    }

    @Test
    void role_namedInConditionOrDeclared_isResolved() {
        assertThat(app.get("by/user/staff", "User", "ann", "Role", "admin").status())
                .isEqualTo(200);
        assertThat(app.get("by/user/staff", "User", "ann", "Role", "plan-gold").status())
                .isEqualTo(200);
        assertThat(app.get("by/user/staff", "User", "ann", "Role", "plan-free").status())
                .isEqualTo(403);
        assertThat(app.get("by/user/staff").status()).isEqualTo(403);
        assertThat(app.getStatuses(2, "by/user/role", "User", "ann", "Role", "plan-free"))
                .containsExactly(200, 429);
        assertThat(app.get("by/user/role", "User", "ann", "Role", "plan-gold").status())
                .isEqualTo(200);
    }

    @Test
    void resolver_returnsOrThrows_suppliesKeyOrFailsCall() {
        assertThat(app.get("by/user/realm", "User", "ann@one").status()).isEqualTo(200);
        assertThat(app.get("by/user/realm", "User", "bob@one").status()).isEqualTo(429);
        assertThat(app.get("by/user/realm", "User", "bob@two").status()).isEqualTo(200);
        assertThat(app.get("by/user/realm", "User", "no-realm").status()).isEqualTo(500);
    }

    @Test
    void perArgument_nestedPropertyAndMapKey_limitsEachValue() {
        assertThat(app.getStatuses(2, "by/order/acme/eu")).containsExactly(200, 429);
        assertThat(app.get("by/order/acme/us").status()).isEqualTo(200);
        assertThat(app.get("by/order/zenith/eu").status()).isEqualTo(200);
        assertThat(app.getStatuses(2, "by/order/none/eu")).containsExactly(200, 429);
    }

    @Test
    void condition_listArgument_testsEachElement() {
        assertThat(app.get("by/items?item=fine&item=recalled").status()).isEqualTo(403);
        assertThat(app.get("by/items?item=fine").status()).isEqualTo(200);
    }

    @Test
    void guardedMethod_insideEndpoint_readsRequestAttributes() {
        assertThat(app.getStatuses(2, "by/nested/a", "X-Key", "a", "User", "ann"))
                .containsExactly(200, 429);
        assertThat(app.get("by/nested/b", "X-Key", "a", "User", "ann").status()).isEqualTo(200);
        assertThat(app.get("by/nested/a", "X-Key", "b", "User", "ann").status()).isEqualTo(200);
        assertThat(app.get("by/nested/a", "X-Key", "a", "User", "bob").status()).isEqualTo(200);
    }

    @Test
    void guardedMethod_onPool_readsRequestAttributes() {
        assertThat(app.getStatuses(2, "by/pooled", "X-Key", "a")).containsExactly(200, 429);
        assertThat(app.get("by/pooled", "X-Key", "b").status()).isEqualTo(200);
    }

    @Test
    @OnEachPlatform(with = Capability.SERVER)
    void guardedMethod_insideServlet_readsRequestAttributes() {
        assertThat(app.getBodies(2, "/servlet?key=a")).containsExactly("ok", "rejected");
        assertThat(app.get("/servlet?%6Bey=%61").body()).isEqualTo("rejected");
        assertThat(app.get("/servlet?key=b").body()).isEqualTo("ok");
        assertThat(app.get("/servlet?key=a", "Cookie", "key=1").body()).isEqualTo("ok");
        assertThat(app.get("/servlet?key=a", "X-Key", "1").body()).isEqualTo("ok");
        assertThat(app.get("/servlet?key=a", FORWARDED_FOR, "203.0.113.1").body())
                .isEqualTo("ok");
    }

    @Test
    void programmaticGuard_injectedCall_readsRequestAttributes() {
        assertThat(app.getStatuses(2, "by/programmatic?key=a")).containsExactly(200, 429);
        assertThat(app.get("by/programmatic?key=b").status()).isEqualTo(200);
    }

    @Test
    void via_nestedGuards_keysByNearestAndMatchesAny() {
        assertThat(app.getStatuses(2, "by/via/report")).containsExactly(200, 429);
        assertThat(app.getStatuses(2, "by/via/checkout")).containsExactly(200, 429);
        assertThat(app.getStatuses(2, "by/admin")).containsOnly(200);
    }
}
