package io.sluice.runtime.validation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Rules;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.config.ApplicationConfig;
import io.sluice.runtime.config.MutableConfigSource;
import io.sluice.runtime.config.RuleManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Validates rules against a model that is built without a container. */
class ApplicationValidatorTest {
    private static final MethodModel.ArgumentPathValidator ONE_PARAMETER =
            path -> path.equals("0") ? null : "has 1 parameter";
    private static final List<MethodModel> METHODS = List.of(
            new MethodModel("billing", "Billing.bill", false, false, false, true, ONE_PARAMETER),
            new MethodModel("handled", "Billing.quote", false, false, true, true, ONE_PARAMETER),
            new MethodModel("mail", "Mailer.send", true, true, false, false, ONE_PARAMETER));

    private final ApplicationValidator validator = new ApplicationValidator(createModel("GET /orders/{id}"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    billing          | per=arg:0
                    billing          | per=bean:tenant
                    billing          | per=path:id
                    billing          | deny=role is adm*
                    billing          | when=via is GET /orders/{id}
                    billing          | response.status=503
                    mail             | timeout=1s
                    GET /orders/{no} | per=path:id
                    GET /plugins/any | per=path:unknown
                    """)
    void validate_supportedProperty_returnsNoErrors(String resource, String property) {
        assertThat(validator.validate(parseRule(resource, property))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    biling               | per=arg:0           | resource        | did you mean billing?
                    GET /api/orders/{id} | per=arg:0           | resource        | did you mean GET /orders/{id}?
                    billing              | per=arg:1           | per             | has 1 parameter
                    billing              | per=bean:tenat      | per             | did you mean tenant?
                    billing              | per=bean:clock      | per             | 'clock' must implement Supplier
                    billing              | per=ip              | per             | needs sluice.trusted-proxies
                    billing              | deny=role is trial* | deny            | no known role matches 'trial*'
                    billing              | when=via is report  | when            | is named 'report'
                    billing              | timeout=1s          | timeout         | needs sluice.rule.r.pool
                    handled              | response.status=503 | response.status | handles its rejections
                    mail                 | pool=2              | pool            | Mailer.send is an EJB method
                    mail                 | max-wait=1s         | max-wait        | returns a stage from an EJB
                    GET /orders/{id}     | per=arg:0           | per             | only a @Guarded method has arguments
                    GET /orders/{id}     | per=path:ids        | per             | did you mean path:id?
                    GET /orders/{id}     | per=via             | per             | has no enclosing guarded call
                    GET /orders/{id}     | timeout=1s          | timeout         | only for @Guarded methods
                    """)
    void validate_unsupportedProperty_returnsOneError(
            String resource, String property, String expectedProperty, String expectedMessage) {
        assertThat(validator.validate(parseRule(resource, property)))
                .singleElement()
                .satisfies(error -> assertThat(error.property()).isEqualTo("sluice.rule.r." + expectedProperty))
                .extracting(ValidationError::message)
                .asString()
                .contains(expectedMessage);
    }

    @Test
    void validate_incompleteModel_extendsItOnlyUntilRulesAreValid() {
        Queue<ApplicationModel> extendedModels =
                new ArrayDeque<>(List.of(createModel("GET /a"), createModel("GET /a", "GET /b")));
        var lazyValidator = new ApplicationValidator(createModel(), () -> Optional.ofNullable(extendedModels.poll()));

        assertThat(lazyValidator.validate(parseRule("GET /a", "concurrency=1"))).isEmpty();
        assertThat(extendedModels).hasSize(1);

        assertThat(lazyValidator.validate(parseRule("GET /c", "concurrency=1"))).hasSize(1);
        assertThat(extendedModels).isEmpty();
    }

    @Test
    void start_sentinelFileWithCallers_requiresCallerProperty(@TempDir Path directory) throws IOException {
        Path flowFile = Files.writeString(
                directory.resolve("flow.json"), "[{\"resource\": \"billing\", \"count\": 5, \"limitApp\": \"shop\"}]");
        var source = new MutableConfigSource("packaged", 100, "sluice.files=" + flowFile);
        var config = ApplicationConfig.of(getClass().getClassLoader(), source);

        assertThatThrownBy(() -> RuleManager.start(config, validator::validate)).hasMessageContaining("sluice.caller=");

        source.setProperties("sluice.files=" + flowFile, "sluice.caller=header:X-Caller");
        try (RuleManager ruleManager = RuleManager.start(config, validator::validate)) {
            assertThat(ruleManager.getConfiguredRules().getAll()).hasSize(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET:/orders{id}", "GET:orders/{id}", "GET:/orders/{id}", "GET:/orders/{id}items"})
    void start_sentinelNameWithVariable_matchesOneEndpoint(String name, @TempDir Path directory) throws IOException {
        assertThat(findGuardedEndpoints(directory, name, "GET /orders/{id}", "GET /orders/{id}/items"))
                .containsExactly(name.endsWith("items") ? "GET /orders/{id}/items" : "GET /orders/{id}");
    }

    @Test
    void start_sentinelNameJoinedWithoutSlash_matchesSplitPathUnlessExactOneExists(@TempDir Path directory)
            throws IOException {
        assertThat(findGuardedEndpoints(directory, "GET:/orderitems", "GET /order/items", "GET /order"))
                .containsExactly("GET /order/items");
        assertThat(findGuardedEndpoints(directory, "GET:/orderitems", "GET /order/items", "GET /orderitems"))
                .containsExactly("GET /orderitems");
        assertThatThrownBy(() -> findGuardedEndpoints(directory, "GET:/ordrs", "GET /orders"))
                .hasMessageContaining("did you mean GET /orders?");
    }

    @Test
    void validate_allResourcesWithoutEndpoints_returnsNoErrors() {
        var model = new ApplicationModel(METHODS, Set.of(), Set.of(), Set.of(), Set.of(), Set.of(), true, List.of());

        assertThat(new ApplicationValidator(model).validate(parseRule("*, /**", "per=resource")))
                .isEmpty();
        assertThat(new ApplicationValidator(model).validate(parseRule("/**", "per=resource")))
                .hasSize(1);
    }

    /** Starts an application with one of Sentinel's flow rules, and returns the endpoints that the rule matches. */
    private List<String> findGuardedEndpoints(Path directory, String sentinelName, String... endpoints)
            throws IOException {
        Path file = Files.writeString(directory.resolve("flow.json"), "{resource:'" + sentinelName + "',count:5}");
        var config = ApplicationConfig.of(
                getClass().getClassLoader(), new MutableConfigSource("packaged", 100, "sluice.files=" + file));
        try (RuleManager ruleManager =
                RuleManager.start(config, new ApplicationValidator(createModel(endpoints))::validate)) {
            return Stream.of(endpoints)
                    .filter(ruleManager.getConfiguredRules().getAll().getFirst()::matchesResource)
                    .toList();
        }
    }

    private static ApplicationModel createModel(String... endpoints) {
        return new ApplicationModel(
                METHODS,
                Set.of(endpoints),
                Set.of("/plugins"),
                Set.of("tenant", "clock"),
                Set.of("tenant"),
                Set.of("admin"),
                true,
                List.of());
    }

    /** Parses a rule {@code r} with a rate and one more {@code name=value} property. */
    private static Rules parseRule(String resource, String property) {
        String[] pair = property.split("=", 2);
        Map<String, String> properties = new HashMap<>();
        properties.put("sluice.rule.r.resource", resource);
        properties.put("sluice.rule.r.rate", "1/s");
        properties.put("sluice.rule.r." + pair[0], pair[1]);
        return Rules.parse(properties);
    }
}
