package io.sluice.console.edit;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Call;
import io.sluice.InvalidRulesException;
import io.sluice.Rejection;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.rule.Attribute;
import io.sluice.rule.Rule;
import io.sluice.servers.RedisServer;
import io.sluice.spi.ClusterView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Edits keep their meaning although their text is now ambiguous. Release 0.1.0 wrote the fixture; never regenerate it. */
class EditMigrationIT {
    private static final Path FIXTURE = Path.of("src/test/resources/edits-format-1-ambiguous.properties");

    @TempDir
    Path directory;

    @Test
    void load_releasedFile_keepsMeaningBeforeAndAfterRewrite() throws IOException {
        Path file = Files.copy(FIXTURE, directory.resolve("edits.properties"));
        try (var node = new EditFixture(file, EditFixture.START_TIME)) {
            assertReleasedMeaning(node);
            node.patchRule("search", Map.of("deny", "header:A is a\\,b"), null);
        }

        try (var restartedNode = new EditFixture(file, EditFixture.START_TIME)) {
            assertReleasedMeaning(restartedNode);
            assertThat(restartedNode.getActiveProperties("search")).containsEntry("deny", "header:A is 'a,b'");
        }
    }

    @Test
    void load_releasedRedisEntry_keepsMeaning() throws Exception {
        try (RedisServer redis = RedisServer.start();
                var node = new EditFixture(
                        directory.resolve("unused.properties"),
                        EditFixture.START_TIME,
                        Map.of(
                                "sluice.cluster.uri", redis.getUri(),
                                "sluice.cluster.name", "shop",
                                "sluice.cluster.timeout", "30s"))) {
            ClusterView cluster = node.ruleManager.getSluice().monitor().getCluster();
            assertThat(cluster.writeEdits(cluster.readEdits(), splitByEdit(FIXTURE), null, Set.of()))
                    .isTrue();

            node.patchRule("search", Map.of("deny", "header:A is a\\,b"), null);
            node.editService.pollRepository();

            assertReleasedMeaning(node);
            assertThat(node.getActiveProperties("search")).containsEntry("deny", "header:A is 'a,b'");
        }
    }

    @Test
    void load_valueThatWasInvalid_staysQuarantined() throws IOException {
        Path file = Files.writeString(
                directory.resolve("edits.properties"), "edit.format=1\nsluice.rule.a.allow=role is not guest\n");

        try (var node = new EditFixture(file, EditFixture.START_TIME)) {
            assertThat(node.ruleManager.getStatus().quarantinedEdits()).containsOnlyKeys("a");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            GET:orders; stock; GET:orders
            /a #b; PUT /a #b; PUT /a
            /a // b; PUT /a / b; PUT /a
            GET /a/{id} #b; GET /a/{key} #b; PUT /a/{id} #b
            GET|POST /a #b; POST /a #b; PUT /a #b
            """)
    void load_unmarkedResource_keepsMeaning(String resource, String matchedName, String unmatchedName)
            throws IOException {
        Path file = Files.writeString(
                directory.resolve("edits.properties"), "sluice.rule.a.rate=1/s\nsluice.rule.a.resource=" + resource);

        try (var node = new EditFixture(file, EditFixture.START_TIME, Map.of("sluice.aliases", "GET:orders=stock"))) {
            assertThat(node.ruleManager.getStatus().quarantinedEdits()).isEmpty();
            Rules rules = Rules.parse(node.ruleManager.getSluice().rules().toMap());
            assertThat(List.of(matchedName, unmatchedName))
                    .filteredOn(rules.findRule("a")::matchesResource)
                    .containsExactly(matchedName);
        }
    }

    @Test
    void load_unmarkedConditionWithCommentMarker_keepsMeaning() throws IOException {
        Path file = Files.writeString(
                directory.resolve("edits.properties"),
                "sluice.rule.bots.deny=header:A is *bot* //a|*bot*# b|*bot* ; c");

        try (var node = new EditFixture(file, EditFixture.START_TIME)) {
            Sluice sluice = node.ruleManager.getSluice();
            assertThat(List.of("bots //a", "bots# b", "bots ; c", "bots"))
                    .filteredOn(value -> isDenied(sluice, value))
                    .containsExactly("bots //a", "bots# b", "bots ; c");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            `# Value syntax 2`; GET:orders
            `# Value syntax 2. Keep this line.`; GET:orders
            `# Value syntax 20`; 'GET:orders'
            """)
    void load_firstLine_skipsMigrationOnlyIfMarker(String firstLine, String expectedResource) throws IOException {
        Path file = Files.writeString(
                directory.resolve("edits.properties"),
                firstLine + "\nsluice.rule.a.rate=1/s\nsluice.rule.a.resource=GET:orders");

        try (var node = new EditFixture(file, EditFixture.START_TIME)) {
            assertThat(node.getActiveProperties("a")).containsEntry("resource", expectedResource);
        }
    }

    @Test
    void edit_newAmbiguousValue_isNotMigrated() throws IOException {
        Path file = Files.copy(FIXTURE, directory.resolve("edits.properties"));
        try (var node = new EditFixture(file, EditFixture.START_TIME)) {
            assertThatThrownBy(() -> node.patchRule("search", Map.of("rate", "1.000/min"), null))
                    .isInstanceOf(InvalidRulesException.class);
            node.patchRule("search", Map.of("rate", "1/min"), null);

            Files.writeString(file, "sluice.rule.manual.rate=1.000/min\n", StandardOpenOption.APPEND);
            node.editService.pollRepository();

            assertThat(node.ruleManager.getStatus().quarantinedEdits()).containsOnlyKeys("manual");
        }
    }

    /** Returns one text for each edit of {@code file}, as a cluster store holds them. */
    private static Map<String, String> splitByEdit(Path file) throws IOException {
        List<String> lines = Files.readAllLines(file);
        return Stream.of("bots", "keys", "names", "numbers")
                .collect(toMap(
                        ruleId -> ruleId + ".1",
                        ruleId -> lines.stream()
                                .filter(line -> line.startsWith("edit.format")
                                        || line.startsWith("edit." + ruleId + ".")
                                        || line.startsWith("sluice.rule." + ruleId + "."))
                                .collect(joining("\n"))));
    }

    private static void assertReleasedMeaning(EditFixture node) {
        Sluice sluice = node.ruleManager.getSluice();
        assertThat(node.ruleManager.getStatus().quarantinedEdits()).isEmpty();
        assertThat(node.getActiveProperties("numbers"))
                .isEqualTo(Map.of("rate", "1/min, 2.1250/s", "concurrency", "10", "max-wait", "1.5s"));
        assertThat(sluice.rules().findRule("keys").keying().attributes())
                .extracting(Attribute::name)
                .containsExactly("header:X-Tenant+ip");

        List<String> deniedValues = List.of("a bot # crawlers", "!free", ".a-spider.b", "C:\\", "a\\,b");
        List<String> admittedValues = List.of("a bot", "paid", "a-spider", "C:", "a,b");
        assertThat(deniedValues).allMatch(value -> isDenied(sluice, value));
        assertThat(admittedValues).noneMatch(value -> isDenied(sluice, value));

        Rule names = sluice.rules().findRule("names");
        assertThat(List.of("room-1 # all", "GET:orders", "a\\", "b")).allMatch(names::matchesResource);
        assertThat(List.of("room-1", "GET /orders", "a,b")).noneMatch(names::matchesResource);
        assertThat(names.response()).isEqualTo(new Rule.Response(0, "text/plain; a=b #c", "\"x\" # y", false));
    }

    private static boolean isDenied(Sluice sluice, String headerValue) {
        return sluice.guard("bots").tryEnter(Call.of("header:A", headerValue)) instanceof Rejection;
    }
}
