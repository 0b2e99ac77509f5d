package io.sluice.rule;

import static io.sluice.rule.RuleFixtures.parseRule;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Rules;
import io.sluice.internal.parse.ResourcePatternParser;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResourcePatternTest {
    private static ResourcePattern parsePattern(String text) {
        return parseRule("rate=1/s", "resource=" + text).resources().getFirst();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            report-*; report-daily; true
            report-*; reports; false
            Orders.*; Orders.place; true
            *; a/b; true
            *; GET /a; false
            G*; GET /a; false
            *; /a; false
            /**; orders; false
            /**; GET /; true
            /orders/**; GET /orders; true
            /orders/**; DELETE /orders/{id}/lines; true
            /orders/**; GET /orders-old; false
            /orders/*; GET /orders/{id}; true
            /orders/*; GET /orders/{id}/lines; false
            /orders/*; GET /orders; false
            /**/export*; GET /a/b/export.csv; true
            /orders; PUT /orders; true
            /orders; /orders; true
            * /orders; PUT /orders; true
            POST|PUT /**; PUT /a; true
            POST|PUT /**; GET /a; false
            POST /**; /a; false
            post /login; POST /login; true
            POST /login; POST /Login; false
            POST /login/; POST /login; true
            POST //a//b; POST /a/b; true
            GET /orders/{id}; GET /orders/{number}; true
            GET /{a}.{b}; GET /{name}.{type}; true
            GET /orders/{id}; GET /orders/new; false
            'report-*'; report-daily; false
            'report-*'; report-*; true
            '/a'; GET /a; false
            """)
    void matches_nameGlobOrEndpoint_returnsExpectedResult(String pattern, String resource, boolean expectedMatch) {
        assertThat(parsePattern(pattern).matches(resource)).isEqualTo(expectedMatch);
        if (expectedMatch) {
            assertThat(parsePattern(pattern).getIndexKey()).isIn(null, ResourcePattern.computeIndexKey(resource));
        }
    }

    @Test
    void getIndexKey_noWildcard_isNotNull() {
        assertThat(List.of("a", "/a", "GET|PUT /a/{id}/"))
                .allSatisfy(text -> assertThat(parsePattern(text).getIndexKey()).isNotNull());
    }

    @Test
    void parse_aliases_areResolvedInResourceYieldToAndVia() {
        Rules rules = RuleFixtures.parseRules(
                "sluice.aliases='a.B:c(int,long)' = B.c, /users/42=GET /users/{id}, 'x=y'=POST /x, r=reports-*",
                "rate=1/s",
                "yield-to='a.B:c(int,long)', /users/42",
                "when=via is x=y|z");

        assertThat(rules.findRule("r"))
                .isEqualTo(parseRule(
                        "rate=1/s", "resource=reports-*", "yield-to=B.c, GET /users/{id}", "when=via is POST /x|z"));
        assertThat(Rules.parse(rules.toMap())).isEqualTo(rules);
    }

    @Test
    void getExactName_patternForSeveralNames_isNull() {
        assertThat(parsePattern("get  /a").getExactName()).isEqualTo("GET /a");
        assertThat(parsePattern("'a*'").getExactName()).isEqualTo("a*");
        assertThat(List.of("a*", "/a", "GET|PUT /a", "GET /a/{id}"))
                .allSatisfy(
                        text -> assertThat(parsePattern(text).getExactName()).isNull());
    }

    @Property(seed = "1", tries = 2000)
    void matches_pathPattern_agreesWithRegex(
            @ForAll("generatePatterns") List<String> pattern, @ForAll("generatePaths") List<String> path) {
        var regex = new StringBuilder();
        pattern.forEach(
                segment -> regex.append(segment.equals("**") ? "(/[^/]+)*" : "/" + segment.replace("*", "[^/]*")));
        String name = path.isEmpty() ? "" : "/" + String.join("/", path);

        assertThat(parsePattern("/" + String.join("/", pattern)).matches("GET " + (name.isEmpty() ? "/" : name)))
                .isEqualTo(name.matches(regex.toString()));
    }

    @Property(seed = "1", tries = 2000)
    void createLiteral_anyName_roundTrips(@ForAll("generateNames") String name) {
        assertThat(parsePattern(ResourcePatternParser.createLiteral(name).toString())
                        .getExactName())
                .isEqualTo(name);
    }

    @Provide
    Arbitrary<List<String>> generatePatterns() {
        return Arbitraries.of("a", "b", "*", "**", "a*", "*b").list().ofMaxSize(4);
    }

    @Provide
    Arbitrary<List<String>> generatePaths() {
        return Arbitraries.of("a", "b", "ab").list().ofMaxSize(5);
    }

    @Provide
    Arbitrary<String> generateNames() {
        return Arbitraries.strings().withChars("aG /*,'|{}\"").ofMaxLength(6).filter(name -> !name.isBlank());
    }

    @Test
    void computeIndexKey_endpoints_isEqualOnlyForEquivalentPaths() {
        assertThat(ResourcePattern.computeIndexKey("GET /orders//{id}/"))
                .isEqualTo(ResourcePattern.computeIndexKey("PUT /orders/{number}"))
                .isNotEqualTo(ResourcePattern.computeIndexKey("GET /orders"));
    }
}
