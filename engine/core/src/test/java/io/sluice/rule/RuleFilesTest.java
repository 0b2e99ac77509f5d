package io.sluice.rule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import io.sluice.internal.parse.RuleFiles;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RuleFilesTest {
    private static final String FILE_CONTENT = """
            sluice.rule.r.resource=订单, \\
                caf\\u00e9
            # A comment is not continued \\
            sluice.rule.r.rate : 5/s

            server.port=8080
            """;

    private final List<ValidationError> errors = new ArrayList<>();

    @TempDir
    Path directory;

    private List<ConfigEntry> readEntries(String text) {
        return RuleFiles.read(text.getBytes(UTF_8), "rules.properties", errors::add);
    }

    static Stream<String> generateFileVariants() {
        return Stream.of(
                FILE_CONTENT,
                "\uFEFF" + FILE_CONTENT,
                FILE_CONTENT.replace("\n", "\r\n"),
                FILE_CONTENT.replace("\n", "\r"),
                FILE_CONTENT.replace("\n", " \t\n"),
                FILE_CONTENT.indent(2),
                FILE_CONTENT.strip());
    }

    @ParameterizedTest
    @MethodSource("generateFileVariants")
    void read_bomLineEndingsAndWhitespace_doNotAffectRules(String text) throws IOException {
        Path file = Files.writeString(directory.resolve("rules.properties"), text);

        Rules rules = Rules.read(file);

        assertThat(rules).isEqualTo(RuleFixtures.parseRules("resource=订单, café", "rate=5/s"));
        assertThat(rules.getOrigin("sluice.rule.r.rate")).isEqualTo(file + ":4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ISO-8859-1", "UTF-16", "UTF-16LE"})
    void read_notUtf8_reportsEncoding(String encoding) {
        RuleFiles.read("sluice.resources=café".getBytes(Charset.forName(encoding)), "a.properties", errors::add);

        assertThat(errors).singleElement().asString().contains("a.properties", "save it as UTF-8");
    }

    @ParameterizedTest
    @CsvSource({"rate, rate", "rate, RATE", "rate, rate[0]", "rate[1], rate", "rate[1], rate[1]"})
    void read_duplicateProperty_reportsBothLines(String first, String second) {
        readEntries("sluice.rule.r." + first + "=1/s\n\nsluice.rule.r." + second + "=2/s");

        assertThat(errors).singleElement().asString().contains("rules.properties:1", "rules.properties:3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            sluce.rule.r.rate=1/s; did you mean sluice.rule.r.rate?
            sluice.files=C:\\users; escape a backslash as
            io.sluice.rule.r.rate=1/s; did you mean sluice.rule.r.rate?
            %prod.io.sluice.rule.r.rate=1/s; did you mean sluice.rule.r.rate?
            SLUICE_RULE_R_RATE=1/s; did you mean sluice.rule.r.rate?
            export SLUICE_RULE_R_RATE=1/s; did you mean sluice.rule.r.rate?
            -Dsluice.rule.r.rate=1/s; did you mean sluice.rule.r.rate?
            "sluice.rule.r.rate": "1/s"; did you mean sluice.rule.r.rate?
            rule.r.rate=1/s; did you mean sluice.rule.r.rate?
            prod.sluice.rule.r.rate=1/s; did you mean sluice.rule.r.rate?
            io.sluice.enabled=false; did you mean sluice.enabled?
            -Dsluice.enabled=false; did you mean sluice.enabled?
            sluice_refresh=1s; did you mean sluice.refresh?
            sluice:; no nesting as YAML has
            sluice.rule.r.deny=principal is CORP\\mallory; escape a backslash as
            sluice.rule.r.deny=principal is CORP\\tom; escape a backslash as
            sluice.console.store=C:\\shop\\edits.properties; escape a backslash as
            sluice.console.token=0123456789\\abcdef; escape a backslash as
            sluice.rule.r.rate=\\${limit}; escape a backslash as
            `sluice.rule.r.deny=role is a|\\\nsluice.rule.r.rate=1/s`; joins the next property
            sluice.rule.r.rat; has no value
            sluice.rule.r.rate; has no value
            """)
    void read_malformedLine_reportsLineNumber(String line, String expectedMessage) {
        readEntries("sluice.enabled=true\n" + line);

        assertThat(errors).singleElement().asString().contains("rules.properties:2", expectedMessage);
    }

    @Test
    void read_yamlFile_reportsMissingProperties() {
        readEntries("sluice:\n  rule:\n    r:\n      rate: 1/s");

        assertThat(errors).singleElement().asString().contains("no nesting as YAML has");
    }

    @Test
    void read_jsonWithoutExtension_advisesFileName() {
        RuleFiles.read("[{\"resource\": \"a\", \"count\": 1}]".getBytes(UTF_8), "shop-flow-rules", errors::add);

        assertThat(errors).singleElement().asString().contains("ends in .json");
    }

    @ParameterizedTest
    @CsvSource({
        "rules.yaml, UTF-8, is YAML",
        "rules.YML, UTF-8, is YAML",
        "flow.xml, UTF-8, is XML",
        "rules.toml, UTF-8, is TOML",
        "a.properties, UTF-16, mark of UTF-16",
        "a.json, x-UTF-16LE-BOM, mark of UTF-16",
        "a.properties, X-UTF-32LE-BOM, mark of UTF-32",
        "a.properties, X-UTF-32BE-BOM, mark of UTF-32"
    })
    void read_unsupportedFormat_namesFormat(String fileName, String encoding, String expectedMessage) {
        RuleFiles.read("sluice.rule.r.rate: 1/s".getBytes(Charset.forName(encoding)), fileName, errors::add);

        assertThat(errors).singleElement().asString().contains(fileName, expectedMessage);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "io.sluice.level=FINE",
                "myapp.sluice.enabled=true",
                "MYAPP_SLUICE_ENABLED=true",
                "SLUICE_SERVICE_HOST=10.0.0.1",
                "log.directory=C:\\logs\\users",
                "// sluice.rule.r.rate=1/s",
                ";sluice.rule.r.rate=1/s",
                "[limits]"
            })
    void read_unrelatedLine_isIgnored(String line) throws IOException {
        assertThat(readRules("sluice.rule.r.rate=5/s\n" + line)).isEqualTo(RuleFixtures.parseRules("rate=5/s"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            rate=${limit:5/s}; rate; 5/s
            rate=${count}/s; rate; 7/s
            rate=${sluice.rule.r.concurrency}/s; rate; 3/s
            deny=principal is CORP\\\\tom; deny; principal is CORP\\tom
            deny=header:A is a\\\\,b; deny; header:A is 'a,b'
            deny=header:A is a\\,b; deny; header:A is 'a,b'
            deny=header:A is *\\\\${jndi*; deny; header:A is *\\${jndi*
            response.body=\\\\${a}\\nb\\,c; response.body; `${a}
            b,c`
            """)
    void read_escapeOrExpression_resolvesAsMicroProfileConfig(String assignment, String property, String expected)
            throws IOException {
        Rules rules = readRules("count=7\nsluice.rule.r.concurrency=3\nsluice.rule.r." + assignment);

        assertThat(rules.keysOf("r")).containsEntry(property, expected);
    }

    @Test
    void read_profileInFile_selectsAndValidatesItsProperties() throws IOException {
        String text = "sluice.rule.r.rate=1/s\n%dev.sluice.rule.r.rate=2/s\n%prod.sluice.rule.r.rate=banana\n";

        assertThat(readRules(text).keysOf("r")).containsEntry("rate", "1/s");
        assertThat(readRules(text + "mp.config.profile=dev").keysOf("r")).containsEntry("rate", "2/s");
        assertThatThrownBy(() -> readRules(text + "mp.config.profile=prod"))
                .hasMessageContainingAll("rules.properties:3", "\"banana\" is not a rate");
    }

    @Test
    void read_systemProperties_supplyProfileAndExpressions() throws IOException {
        Map<String, String> properties =
                Map.of("mp.config.profile", "prod", "%prod.test.limit", "9", "test.limit", "8");
        properties.forEach(System::setProperty);
        try {
            Rules rules = readRules("test.limit=7\nsluice.rule.r.rate=1/s\n%prod.sluice.rule.r.rate=${test.limit}/s");

            assertThat(rules.keysOf("r")).containsEntry("rate", "9/s");
        } finally {
            properties.keySet().forEach(System::clearProperty);
        }
    }

    @Test
    void read_expressionInLowerCase_findsEnvironmentVariable() throws IOException {
        Rules rules = readRules("sluice.rule.r.refuse=100%\nsluice.rule.r.response.body=${path}");

        assertThat(rules.keysOf("r")).containsEntry("response.body", System.getenv("PATH"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            sluice.rule.r.rate=${undefined.limit}; ${undefined.limit} is not set
            sluice.files=other.properties; has no effect in a rule file
            a=1 & a=2 & sluice.rule.r.rate=${a}/s; is also set in
            %dev.sluice.rule.r.rate=1/s & %dev.sluice.rule.r.RATE=2/s; is also set in
            base=C:\\shop & sluice.console.store=${base:.}/edits; escape a backslash as
            """)
    void read_unresolvableProperty_reportsOneError(String lines, String expectedMessage) {
        assertThatThrownBy(() -> readRules(lines.replace(" & ", "\n")))
                .hasMessageContainingAll("1 validation error", expectedMessage);
    }

    @Test
    void read_expressionsAboveTotalLimit_reportsError() {
        String rules = IntStream.range(0, 9)
                .mapToObj("sluice.rule.r%d.refuse=100%%\nsluice.rule.r%<d.response.body=${text}\n"::formatted)
                .collect(joining());

        assertThatThrownBy(() -> readRules(rules + "text=" + "x".repeat(900_000)))
                .hasMessageContaining("in all expanded values together");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sluice.console.token=0123456789abcdef${SECRETbbbb}",
                "sluice.console.tokn=0123456789abcdef${SECRETbbbb}",
                "sluice.cluster.uri=${uri}\nuri=redis://:a${SECRETbbbb}@localhost",
                "sluice.console.token=${SECRETbbbb}\nSECRETbbbb=${SECRETbbbb}",
                "sluice.console.token=0123456789${SECRETbbbb}\nsluice.console.role=${sluice.console.token}"
            })
    void read_invalidExpressionInSecret_redactsName(String text) {
        assertThatThrownBy(() -> readRules(text)).hasMessageContaining("${***}").hasMessageNotContaining("SECRET");
    }

    @Test
    void read_expressionNameAboveLimit_reportsError() {
        String text = "big=" + "a.".repeat(400_000) + "\nsluice.rule.r.rate=1/s" + "${${big}:}".repeat(200);

        assertThatThrownBy(() -> readRules(text)).hasMessageContaining("name is longer than 512 characters");
    }

    @Test
    void read_failedExpansions_countTowardTotalLimit() {
        String rules = IntStream.range(0, 16_000)
                .mapToObj("sluice.rule.r%d.rate=${big}\n"::formatted)
                .collect(joining());

        assertThatThrownBy(() -> readRules(rules + "big=" + "a".repeat(900_000) + "${"))
                .hasMessageContaining("in all expanded values together");
    }

    private Rules readRules(String text) throws IOException {
        return Rules.read(Files.writeString(directory.resolve("rules.properties"), text));
    }

    @Test
    void read_profileAndExpression_areReturnedUnresolved() {
        assertThat(readEntries("%dev.sluice.rule.r.rate=${limit}"))
                .containsExactly(new ConfigEntry("%dev.sluice.rule.r.rate", "${limit}", "rules.properties:1"));
    }

    @Test
    void read_jsonWithoutSentinelModule_reportsDependency() {
        RuleFiles.read("[]".getBytes(UTF_8), "flow.JSON", errors::add);

        assertThat(errors).singleElement().asString().contains("sluice-sentinel");
    }

    @Test
    void read_fileAboveSizeLimit_reportsError() {
        readEntries("#".repeat(RuleFiles.MAX_BYTES + 1));

        assertThat(errors).singleElement().asString().contains("larger than 4 MiB");
    }

    @Test
    void read_tooManyProperties_reportsError() {
        readEntries("other.key=\n".repeat(100_001));

        assertThat(errors).singleElement().asString().contains("more than 100000 properties");
    }

    @Test
    void read_invalidLine_producesNoEntry() {
        assertThat(readEntries("sluice.refresh=1s\nsluice.refresh=2s\nsluice.enabled"))
                .map(ConfigEntry::value)
                .containsExactly("1s");
    }

    @Test
    void read_missingFile_throws() {
        assertThatThrownBy(() -> Rules.read(directory.resolve("absent.properties")))
                .isInstanceOf(InvalidRulesException.class)
                .hasMessageContainingAll("absent.properties", "cannot be read");
    }
}
