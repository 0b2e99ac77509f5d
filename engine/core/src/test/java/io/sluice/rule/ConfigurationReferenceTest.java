package io.sluice.rule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Rules;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.internal.parse.RuleFiles;
import io.sluice.internal.parse.ValueKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compares docs/keys.md with {@link ConfigKey}. */
class ConfigurationReferenceTest {
    private final String page;

    ConfigurationReferenceTest() throws IOException {
        page = Files.readString(Path.of("../../docs/keys.md"));
    }

    @ParameterizedTest
    @EnumSource
    void referencePage_everyProperty_hasRowUnderItsHeading(ConfigKey property) {
        String section = page.split("### " + property.getGroup() + "\n", -1)[1].split("\n#", -1)[0];

        assertThat(section).contains(formatRow(property));
    }

    @Test
    void referencePage_propertyRows_equalTheTable() {
        String tables = page.substring(page.indexOf("## Properties"), page.indexOf("## Values"));

        assertThat(tables.lines().filter(line -> line.startsWith("| `")))
                .containsExactlyElementsOf(Arrays.stream(ConfigKey.values())
                        .map(ConfigurationReferenceTest::formatRow)
                        .toList());
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "CONSOLE_TOKEN")
    void getExample_everyProperty_isValidAndCanonical(ConfigKey property) {
        Rules rules =
                Rules.parse(List.of(new ConfigEntry(property.getFullName("r"), property.getExample(), "")), _ -> {});

        assertThat(rules.toMap()).containsEntry(property.getFullName("r"), property.getExample());
    }

    @Test
    void referencePage_everyPropertiesBlock_parses() {
        var errors = new ArrayList<ValidationError>();
        var blocks = Pattern.compile("(?s)```properties\n(.*?)```")
                .matcher(page)
                .results()
                .map(block -> RuleFiles.read(block.group(1).getBytes(UTF_8), "keys.md", errors::add))
                .map(entries -> Rules.parse(entries, errors::add))
                .toList();

        assertThat(errors).isEmpty();
        assertThat(blocks).isNotEmpty().noneMatch(rules -> rules.getAll().isEmpty());
    }

    private static String formatRow(ConfigKey property) {
        var values = new ArrayList<>(property.getChoices());
        if (property.getKind() != ValueKind.CHOICE && !property.getExample().isEmpty()) {
            values.addFirst(property.getExample());
        }
        return "| `%s` | %s | %s | %s. |"
                .formatted(
                        property.getName(),
                        values.stream().map(value -> "`" + value + "`").collect(joining(" or ")),
                        property.getDefaultValue().isEmpty() ? "" : "`" + property.getDefaultValue() + "`",
                        property.getDescription());
    }
}
