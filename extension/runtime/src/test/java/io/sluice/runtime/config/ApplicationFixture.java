package io.sluice.runtime.config;

import static org.awaitility.Awaitility.await;

import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.rule.ValidationError;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An application with a short refresh interval, in which every resource except {@code missing} exists. */
public final class ApplicationFixture implements AfterEachCallback {
    private final MutableConfigSource defaults = new MutableConfigSource("defaults", 1, "sluice.refresh=20ms");
    private final List<Rules> validatedRuleSets = new CopyOnWriteArrayList<>();
    private final AtomicBoolean failsNextValidation = new AtomicBoolean();
    private RuleManager ruleManager;

    public RuleManager start(ConfigSource... sources) {
        return start(getClass().getClassLoader(), List.of(), sources);
    }

    RuleManager start(ClassLoader classLoader, List<String> profiles, ConfigSource... sources) {
        List<ConfigSource> allSources =
                Stream.concat(Stream.of(sources), Stream.of(defaults)).toList();
        ruleManager =
                RuleManager.start(new ApplicationConfig(classLoader, allSources, profiles, true), this::validateRules);
        return ruleManager;
    }

    /** Waits for enough polls to load any change that was made before this call. */
    void awaitRefresh() {
        defaults.awaitPolls(8);
    }

    void failNextValidation() {
        failsNextValidation.set(true);
    }

    /** Returns the active properties of a rule. */
    Map<String, String> getProperties(String ruleId) {
        return ruleManager.getSluice().rules().keysOf(ruleId);
    }

    /** Returns the rule sets that were validated since the previous call. */
    List<Rules> drainValidatedRuleSets() {
        List<Rules> ruleSets = List.copyOf(validatedRuleSets);
        validatedRuleSets.clear();
        return ruleSets;
    }

    /** Makes {@code callCount} sequential calls, and returns how many were admitted. */
    public int countAdmitted(String resource, int callCount) {
        int admittedCount = 0;
        for (int i = 0; i < callCount; i++) {
            if (ruleManager.getSluice().guard(resource).tryEnter() instanceof Permit permit) {
                permit.success();
                admittedCount++;
            }
        }
        return admittedCount;
    }

    public static void awaitAssertion(ThrowingRunnable assertion) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .untilAsserted(assertion);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (ruleManager != null) {
            ruleManager.close();
        }
    }

    private List<ValidationError> validateRules(Rules rules) {
        if (failsNextValidation.getAndSet(false)) {
            throw new IllegalStateException("validator failure");
        }
        validatedRuleSets.add(rules);
        return rules.getAll().stream()
                .filter(rule -> rule.matchesResource("missing"))
                .map(rule -> new ValidationError("sluice.rule." + rule.id() + ".resource", "", "matches nothing"))
                .toList();
    }
}
