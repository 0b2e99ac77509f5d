package io.sluice.cdi.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.config.RuleManager;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.smallrye.config.common.MapBackedConfigSource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Resolves rules from real SmallRye Config sources, through the adapter. */
class MicroProfileConfigTest {
    private RuleManager ruleManager;

    @TempDir
    Path directory;

    /** A source with the properties of {@code name=value} lines. */
    @SuppressWarnings("serial")
    private static class InMemorySource extends MapBackedConfigSource {
        InMemorySource(String name, int ordinal, String... lines) {
            super(
                    name,
                    Stream.of(lines).map(line -> line.split("=", 2)).collect(toMap(pair -> pair[0], pair -> pair[1])),
                    ordinal);
        }
    }

    @AfterEach
    void closeRuleManager() {
        if (ruleManager != null) {
            ruleManager.close();
        }
    }

    private RuleManager startWithSources(ConfigSource... sources) {
        return startWithSources(getClass().getClassLoader(), sources);
    }

    /** Starts an application in which every resource except {@code missing} exists. */
    private RuleManager startWithSources(ClassLoader classLoader, ConfigSource... sources) {
        var config = new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .withSources(sources)
                .build();
        ruleManager = RuleManager.start(
                MicroProfileConfigAdapter.adapt(config, classLoader),
                rules -> rules.getAll().stream()
                        .filter(rule -> rule.matchesResource("missing"))
                        .map(rule ->
                                new ValidationError("sluice.rule." + rule.id() + ".resource", "", "matches nothing"))
                        .toList());
        return ruleManager;
    }

    private Map<String, String> getProperties(String ruleId) {
        return ruleManager.getSluice().rules().keysOf(ruleId);
    }

    private static ConfigSource createLowSource(String... lines) {
        return new InMemorySource("low", 100, lines);
    }

    private static ConfigSource createHighSource(String... lines) {
        return new InMemorySource("high", 400, lines);
    }

    private static ConfigSource createEnvironmentSource(Map<String, String> variables) {
        return new EnvConfigSource(variables, 300);
    }

    @Test
    void resolve_severalSources_highestOrdinalGivesValueAndOrigin() {
        Rules rules = startWithSources(
                        createLowSource(
                                "sluice.rule.a.rate=1/s", "sluice.rule.a.concurrency=2", "sluice.rule.a.warm-up=5s"),
                        createHighSource("sluice.rule.a.Rate=9/s", "sluice.rule.a.warm-up="))
                .getConfiguredRules();

        assertThat(getProperties("a")).containsOnly(entry("rate", "9/s"), entry("concurrency", "2"));
        assertThat(rules.getOrigin("sluice.rule.a.rate")).isEqualTo("high");
        assertThat(rules.getOrigin("sluice.rule.a.concurrency")).isEqualTo("low");
    }

    @Test
    void resolve_activeProfile_overridesOnlyWithinItsSource() {
        startWithSources(
                createLowSource(
                        "mp.config.profile=prod",
                        "sluice.rule.a.rate=1/s",
                        "%prod.sluice.rule.a.rate=2/s",
                        "%prod.sluice.rule.a.concurrency=2",
                        "%test,prod.sluice.rule.b.rate=3/s",
                        "%dev.sluice.rule.c.invalid=1"),
                createHighSource("sluice.rule.a.concurrency=7"));

        assertThat(getProperties("a")).containsOnly(entry("rate", "2/s"), entry("concurrency", "7"));
        assertThat(getProperties("b")).containsOnly(entry("rate", "3/s"));
    }

    @Test
    void resolve_environmentVariables_overrideAndDefineRulesAndIgnoreKubernetesNames() {
        startWithSources(
                createLowSource("mp.config.profile=prod", "sluice.rule.bigOrders.rate=1/s"),
                createEnvironmentSource(Map.of(
                        "SLUICE_RULE_BIGORDERS_RATE", "30/s",
                        "SLUICE_RULE_BIGORDERS_WARM_UP", "5s",
                        "SLUICE_RULE_NEW_ONE_CONCURRENCY", "4",
                        "_PROD_SLUICE_RULE_NEW_ONE_CONCURRENCY", "5",
                        "_DEV_SLUICE_RULE_NEW_ONE_CONCURRENCY", "6",
                        "SLUICE_SERVICE_HOST", "10.0.0.1",
                        "SLUICE_PORT_8080_TCP", "tcp://10.0.0.1:8080")));

        assertThat(getProperties("bigOrders")).containsOnly(entry("rate", "30/s"), entry("warm-up", "5s"));
        assertThat(getProperties("new-one")).containsOnly(entry("concurrency", "5"));
        assertThat(ruleManager.getConfiguredRules().getOrigin("sluice.rule.bigOrders.rate"))
                .isEqualTo("environment variable SLUICE_RULE_BIGORDERS_RATE");
    }

    @Test
    void resolve_listNotations_replaceEachOtherAndAllowIndexOverride() {
        startWithSources(
                createLowSource(
                        "sluice.rule.a.rate[0]=1/s",
                        "sluice.rule.a.rate[1]=${unset}",
                        "sluice.rule.b.rate=1/s, 2/min",
                        "sluice.rule.c.rate[0]=1/s",
                        "sluice.rule.c.rate[1]=2/min"),
                createHighSource("sluice.rule.a.rate=7/s", "sluice.rule.b.rate[0]=8/s"),
                createEnvironmentSource(Map.of("SLUICE_RULE_C_RATE_1_", "9/min")));

        assertThat(Stream.of("a", "b", "c").map(id -> getProperties(id).get("rate")))
                .containsExactly("7/s", "8/s", "1/s, 9/min");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    ${count}/s                    | 5/s
                    ${unset:6}/s                  | 6/s
                    ${empty:6}/s                  | 6/s
                    ${unset:${count}}${unset:}/s  | 5/s
                    ${limit.${tier}}              | 50/s
                    ${from.environment}/s         | 8/s
                    ${FROM_ENVIRONMENT}/s         | 8/s
                    ${sluice.rule.b.rate}         | 3/s
                    ${profiled}/s                 | 2/s
                    """)
    void resolve_expression_expandsValue(String rawValue, String expectedRate) {
        startWithSources(
                createLowSource(
                        "sluice.rule.a.rate=" + rawValue,
                        "sluice.rule.b.rate=3/s",
                        "mp.config.profile=prod",
                        "count=5 ",
                        "empty=",
                        "limit.gold=${count}0/s",
                        "profiled=1",
                        "%prod.profiled=2"),
                createHighSource("tier=gold"),
                createEnvironmentSource(Map.of("FROM_ENVIRONMENT", "8")));

        assertThat(getProperties("a")).containsEntry("rate", expectedRate);
    }

    @ParameterizedTest
    @CsvSource({"\\${total} in $, true, ${total} in $", "${total}, false, ${total}"})
    void resolve_expressionEscapedOrDisabled_keepsLiteralText(String rawValue, boolean enabled, String expectedBody) {
        startWithSources(createLowSource(
                "mp.config.property.expressions.enabled=" + enabled,
                "sluice.rule.a.refuse=100%",
                "sluice.rule.a.response.status=200",
                "sluice.rule.a.response.body=" + rawValue));

        assertThat(getProperties("a")).containsEntry("response.body", expectedBody);
    }

    @ParameterizedTest
    @CsvSource({
        "${unset}/s, ${unset} is not set",
        "${loop}, refers to itself",
        "${count/s, has no closing",
        "${n0}, more than 1000 expressions"
    })
    void start_invalidExpression_reportsOneErrorWithCause(String rawValue, String expectedMessage) {
        String[] exponentialExpressions = IntStream.range(0, 30)
                .mapToObj(n -> "n%d=${n%2$d:}${n%2$d:}".formatted(n, n + 1))
                .toArray(String[]::new);
        var source = createLowSource(
                "sluice.rule.a.rate=" + rawValue, "sluice.rule.a.burst=5", "loop=${sluice.rule.a.rate}");

        assertThat(catchThrowableOfType(
                                InvalidRulesException.class,
                                () -> startWithSources(source, createHighSource(exponentialExpressions)))
                        .faults())
                .singleElement()
                .satisfies(error -> assertThat(error.toString()).contains("sluice.rule.a.rate (low)", expectedMessage));
    }

    @Test
    void start_severalErrors_reportsAllAtOnce() {
        var source = createLowSource(
                "sluice.rule.a.rat=1/s",
                "sluice.rule.b.rate=${unset}",
                "sluice.rule.c.rate=1/s",
                "sluice.rule.c.resource=missing",
                "sluice.files=absent.properties");
        var variables = createEnvironmentSource(Map.of("SLUICE_RULE_C_CONCURENCY", "1"));

        assertThat(catchThrowableOfType(InvalidRulesException.class, () -> startWithSources(source, variables))
                        .faults())
                .extracting(ValidationError::property)
                .containsExactlyInAnyOrder(
                        "sluice.rule.a.rat",
                        "sluice.rule.b.rate",
                        "sluice.rule.c.resource",
                        "sluice.rule.c.concurency",
                        "sluice.files");
    }

    @Test
    void resolve_sourceListsNoNames_overridesKnownAndGlobalProperties() {
        @SuppressWarnings("serial")
        var nonEnumerableSource =
                new InMemorySource("vault", 400, "sluice.rule.a.rate=9/s", "sluice.console.role=operator") {
                    @Override
                    public Set<String> getPropertyNames() {
                        return Set.of();
                    }
                };

        Rules rules = startWithSources(createLowSource("sluice.rule.a.rate=1/s"), nonEnumerableSource)
                .getConfiguredRules();

        assertThat(getProperties("a")).containsEntry("rate", "9/s");
        assertThat(rules.getGlobalConfig().console().role()).isEqualTo("operator");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void resolve_packagedFileWithByteOrderMark_isDecodedAsUtf8(boolean decodeAsLatin1) throws IOException {
        startWithPackagedFile("""
                \uFEFFsluice.rule.a.response.body=Überlastet \\u20ac 满\r
                sluice.rule.a.response.status=200\r
                sluice.rule.a.refuse=100%  \r
                """.getBytes(UTF_8), decodeAsLatin1);

        assertThat(getProperties("a")).containsEntry("response.body", "Überlastet € 满");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void start_packagedFileNotUtf8_reportsEncoding(boolean decodeAsLatin1) {
        String text = "sluice.rule.a.rate=1/s\nsluice.rule.a.resource=café\n";

        assertThatThrownBy(() -> startWithPackagedFile(text.getBytes(ISO_8859_1), decodeAsLatin1))
                .hasMessageContaining("sluice.rule.a.resource")
                .hasMessageContaining("wrong encoding");
        assertThatThrownBy(() -> startWithPackagedFile(text.getBytes(UTF_16), decodeAsLatin1))
                .hasMessageContaining("UTF-16");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sluice.rule.a.deny=principal is CORP\\mallory", "sluice.console.store=C:\\shop\\edits"})
    void start_packagedFileWithSingleBackslash_reportsLine(String line) {
        assertThatThrownBy(() -> startWithPackagedFile(("other.path=C:\\logs\n" + line).getBytes(UTF_8), false))
                .hasMessageContainingAll("1 validation error", "microprofile-config.properties:2", "single backslash");
    }

    @Test
    void resolve_packagedFileWithEscapes_keepsLiteralText() throws IOException {
        startWithPackagedFile("sluice.rule.a.deny=header:A is a\\,b|c\\\\,d|\\\\${e}".getBytes(UTF_8), false);

        assertThat(getProperties("a")).containsEntry("deny", "header:A is 'a,b'|'c,d'|\\${e}");
    }

    @Test
    void start_javaPackageAsPrefix_reportsCorrection() {
        assertThatThrownBy(() -> startWithSources(createLowSource("io.sluice.rule.a.rate=1/s", "io.sluice.level=FINE")))
                .hasMessageContainingAll("1 validation error", "did you mean sluice.rule.a.rate?");
    }

    private void startWithPackagedFile(byte[] content, boolean decodeAsLatin1) throws IOException {
        Path file = Files.createDirectories(directory.resolve("META-INF")).resolve("microprofile-config.properties");
        Files.write(file, content);
        Properties latin1 = new Properties();
        latin1.load(new ByteArrayInputStream(content));
        try (var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()}, null)) {
            startWithSources(
                    loader,
                    decodeAsLatin1
                            ? new PropertiesConfigSource(latin1, "latin")
                            : new PropertiesConfigSource(file.toUri().toURL()));
        }
    }
}
