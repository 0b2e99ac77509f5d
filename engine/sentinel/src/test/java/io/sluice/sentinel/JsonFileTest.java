package io.sluice.sentinel;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFileTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "[{\"resource\":\"a\",\"count\":5}]",
                "{\"resource\":\"a\",\"count\":5.0}",
                "\uFEFF[\r\n\t{\"resource\":\" a \",\"count\":\" 5 \",\"grade\":\"1\",\"clusterMode\":\"FALSE\"}\r\n]\r\n",
                "// Peak\n[{\"resource\":\"a\", /* a second */ \"count\":5,},]",
                "[{\"Resource\":\"a\",\"COUNT\":5,\"limit_app\":\"default\"}]",
                "[{\"resource\":\"a\",\"count\":5,\"refResource\":null,\"paramIdx\":null,\"limitApp\":\"\"}]",
                "[{\"id\":3,\"app\":\"shop\",\"gmtCreate\":1700000000000,\"rule\":{\"resource\":\"a\",\"count\":5}}]"
            })
    void read_lenientJsonVariants_produceSameRules(String text, @TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("degrade.JSON"), text);

        assertThat(Rules.read(file).toMap())
                .isEqualTo(Map.of("sluice.rule.flow-a.resource", "a", "sluice.rule.flow-a.rate", "5/s"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            null; [] for none
            [1]; a rule in { }
            [{resource:'a',count:1}; end-of-input
            [{resource:'a',cou; end-of-input
            [{resource:'a',count:1}]]; column 25
            {resource:'a',count:1} {}; one list
            {resource:'a',count:1,Count:2}; "Count" is repeated
            """)
    void read_malformedJson_reportsLocation(String text, String expectedMessage) {
        assertThatThrownBy(() -> RuleFileFixtures.readJson(text))
                .isInstanceOf(InvalidRulesException.class)
                .hasMessageContainingAll("rules.json:1", expectedMessage);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\uFEFF\r\n", "// No rules yet\n"})
    void read_emptyFile_hasNoRules(String text, @TempDir Path directory) throws IOException {
        assertThat(Rules.read(Files.writeString(directory.resolve("flow.json"), text))
                        .toMap())
                .isEmpty();
    }

    @Test
    void read_fileAboveLimit_throws() {
        assertThatThrownBy(() -> RuleFileFixtures.readJson("{a:" + "[".repeat(100_000)))
                .hasMessageContaining("nesting depth");
        assertThatThrownBy(() -> RuleFileFixtures.readJson("{a:[" + "1,".repeat(700_000) + "]}"))
                .hasMessageContaining("Token count");
        assertThatThrownBy(() -> RuleFileFixtures.readJson(generateFlowRules(20_001)))
                .hasMessageContaining("more than 20000 rules");
        assertThat(RuleFileFixtures.readJson(generateFlowRules(20_000)).getAll())
                .hasSize(20_000);
    }

    @Test
    void read_translationAboveSizeLimit_throws() {
        String namedCallerEntry = "{resource:'a',count:1,limitApp:'" + "x".repeat(100_000) + "'}";

        assertThatThrownBy(() -> RuleFileFixtures.readJson(
                        "[" + namedCallerEntry + ",{resource:'a',count:1,limitApp:'other'}".repeat(50) + "]"))
                .hasMessageContaining("characters of values");
    }

    @Test
    void migrationPage_jsonExample_translatesToDocumentedProperties() throws IOException {
        var examples = Pattern.compile("(?s)```json\n(.*?)```.*?```properties\n(.*?)```")
                .matcher(Files.readString(Path.of("../../docs/sentinel.md")))
                .results()
                .toList();

        assertThat(examples)
                .isNotEmpty()
                .allSatisfy(example -> assertThat(
                                RuleFileFixtures.readJson(example.group(1)).toMap())
                        .isEqualTo(RuleFileFixtures.readProperties(example.group(2))
                                .toMap()));
    }

    @Test
    void migrationPage_aliasExample_mapsNameWithComma() throws IOException {
        String aliases = Files.readAllLines(Path.of("../../docs/sentinel.md")).stream()
                .filter(line -> line.startsWith("sluice.aliases="))
                .findAny()
                .orElseThrow();
        var properties = new HashMap<>(RuleFileFixtures.readJson("{resource:'com.shop.Orders:place(int,long)',count:1}")
                .toMap());
        properties.putAll(RuleFileFixtures.readProperties(aliases).toMap());

        assertThat(Rules.parse(properties).getAll()).singleElement().matches(rule -> rule.matchesResource("orders"));
    }

    private static String generateFlowRules(int count) {
        return IntStream.range(0, count)
                .mapToObj("{resource:'r%d',count:1}"::formatted)
                .collect(joining(",", "[", "]"));
    }
}
