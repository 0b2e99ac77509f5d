package io.sluice.runtime.config;

import static io.sluice.runtime.config.ApplicationFixture.awaitAssertion;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.InvalidRulesException;
import io.sluice.rule.ValidationError;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReloadTest {
    @RegisterExtension
    final ApplicationFixture application = new ApplicationFixture();

    private final MutableConfigSource source = new MutableConfigSource("central", 200, "sluice.rule.a.rate=5/h");
    private final Logger logger = Logger.getLogger("io.sluice");
    private final List<String> logMessages = new CopyOnWriteArrayList<>();
    private final Handler logHandler = new Handler() {
        @Override
        public void publish(LogRecord logRecord) {
            logMessages.add(logRecord.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    /** A config source whose {@code getPropertyNames} can be made to throw or block. */
    private static final class FailingConfigSource extends MutableConfigSource {
        volatile Supplier<Set<String>> injectedListing;

        FailingConfigSource() {
            super("remote", 300, "sluice.rule.b.rate=1/s");
        }

        @Override
        public Set<String> getPropertyNames() {
            Supplier<Set<String>> listing = injectedListing;
            return listing == null ? super.getPropertyNames() : listing.get();
        }
    }

    @BeforeEach
    void addLogHandler() {
        logger.addHandler(logHandler);
    }

    @AfterEach
    void removeLogHandler() {
        logger.removeHandler(logHandler);
    }

    @Test
    void reload_changedRate_keepsConsumedUsage() {
        application.start(source);
        assertThat(application.countAdmitted("a", 10)).isEqualTo(5);

        source.setProperties("sluice.rule.a.rate=8/h");
        application.awaitRefresh();

        assertThat(application.countAdmitted("a", 10)).isEqualTo(3);
    }

    @Test
    void reload_addedAndRemovedRules_appliesAllChanges() {
        RuleManager ruleManager = application.start(source);

        source.setProperties("sluice.rule.b.rate=0/s");
        awaitAssertion(() -> assertThat(application.countAdmitted("b", 1)).isZero());
        assertThat(application.countAdmitted("a", 10)).isEqualTo(10);

        source.setProperties();
        awaitAssertion(
                () -> assertThat(ruleManager.getSluice().rules().getAll()).isEmpty());
    }

    @Test
    void reload_referencedPropertyChanged_updatesRule() {
        source.setProperties("sluice.rule.a.rate=${limit:1}/s");
        application.start(source);

        source.setProperties("sluice.rule.a.rate=${limit:1}/s", "limit=2");

        awaitAssertion(() -> assertThat(application.getProperties("a")).containsEntry("rate", "2/s"));
    }

    @Test
    void poll_unrelatedPropertyChanged_doesNotReload() {
        RuleManager ruleManager = application.start(source);

        source.setProperties("sluice.rule.a.rate=5/h", "unrelated.property=1");
        application.awaitRefresh();

        assertThat(ruleManager.getStatus().loadCount()).isOne();
    }

    @Test
    void reload_invalidChange_isRejectedAtomicallyAndLoggedOnce() {
        RuleManager ruleManager = application.start(source);
        List<ReloadEvent> events = new CopyOnWriteArrayList<>();
        ruleManager.addReloadListener(events::add);

        source.setProperties("sluice.rule.a.rate=9/h", "sluice.rule.missing.rate=1/s");
        application.awaitRefresh();
        application.awaitRefresh();

        assertThat(application.getProperties("a")).containsEntry("rate", "5/h");
        assertThat(ruleManager.getStatus().errors())
                .extracting(ValidationError::property)
                .containsExactly("sluice.rule.missing.resource");
        assertThat(ruleManager.getStatus().failedLoadCount()).isOne();
        assertThat(logMessages).singleElement().asString().contains("sluice.rule.missing.resource");

        source.setProperties("sluice.rule.a.rate=9/h");
        awaitAssertion(() ->
                assertThat(events).extracting(event -> event.errors().size()).containsExactly(1, 0));
        assertThat(application.getProperties("a")).containsEntry("rate", "9/h");
    }

    @Test
    void reload_changedProperties_logsValuesExceptSecrets() {
        application.start(source);

        source.setProperties(
                "sluice.rule.a.rate=6/h",
                "sluice.rule.a.unless=header:X-Key is secret",
                "sluice.console.token=secret-secret-secret");

        awaitAssertion(() -> assertThat(logMessages)
                .singleElement()
                .asString()
                .contains("sluice.rule.a.rate=6/h (central)", "sluice.console.token has changed")
                .doesNotContain("secret"));
    }

    @Test
    void reload_disabledWithErrors_admitsAllCalls() {
        RuleManager ruleManager = application.start(source);
        assertThat(application.countAdmitted("a", 10)).isEqualTo(5);

        source.setProperties("sluice.rule.a.rate=invalid", "sluice.enabled=false");
        application.awaitRefresh();
        assertThat(application.countAdmitted("a", 10)).isEqualTo(10);
        assertThat(ruleManager.getStatus().errors()).hasSize(1);

        source.setProperties("sluice.rule.a.rate=0/h");
        application.awaitRefresh();
        assertThat(application.countAdmitted("a", 10)).isZero();
    }

    @Test
    void start_disabledWithErrors_succeeds() {
        source.setProperties("sluice.enabled=false", "sluice.rule.a.rate=0/s", "sluice.rule.missing.rat=1/s");

        application.start(source);

        assertThat(application.countAdmitted("a", 1)).isOne();
    }

    @Test
    void override_unknownResource_throws() {
        RuleManager ruleManager = application.start(source);

        assertThatThrownBy(() -> ruleManager.getSluice().override("a", Map.of("resource", "missing")))
                .isInstanceOf(InvalidRulesException.class);
    }

    @Test
    void reload_conflictingOverrideReverted_appliesRejectedChange() {
        RuleManager ruleManager = application.start(source);
        ruleManager.getSluice().override("a", Map.of("burst", "9"));

        source.setProperties("sluice.rule.a.concurrency=1");
        awaitAssertion(() -> assertThat(ruleManager.getStatus().errors()).isNotEmpty());
        ruleManager.getSluice().revert("a");

        awaitAssertion(() -> assertThat(application.getProperties("a")).containsOnlyKeys("concurrency"));
    }

    @Test
    void poll_sourceThrows_keepsItsRulesAndReloadsOtherSources() {
        FailingConfigSource remote = new FailingConfigSource();
        RuleManager ruleManager = application.start(source, remote);

        remote.injectedListing = () -> {
            throw new IllegalStateException("no route");
        };
        source.setProperties("sluice.rule.a.rate=6/h");
        application.awaitRefresh();

        assertThat(application.getProperties("a")).containsEntry("rate", "6/h");
        assertThat(application.getProperties("b")).containsEntry("rate", "1/s");
        assertThat(ruleManager.getStatus().errors().toString()).contains("remote", "no route");

        remote.injectedListing = null;
        awaitAssertion(() -> assertThat(ruleManager.getStatus().errors()).isEmpty());
    }

    @Test
    void poll_sourceBlocksThenReturnsEmpty_keepsItsRules() {
        FailingConfigSource remote = new FailingConfigSource();
        RuleManager ruleManager = application.start(source, remote);
        var firstListing = new CompletableFuture<Set<String>>();
        var secondListing = new CompletableFuture<Set<String>>();

        remote.injectedListing = firstListing::join;
        source.setProperties("sluice.rule.a.rate=6/h");
        application.awaitRefresh();
        assertThat(application.getProperties("a")).containsEntry("rate", "6/h");

        remote.injectedListing = secondListing::join;
        firstListing.complete(Set.of());
        awaitAssertion(
                () -> assertThat(ruleManager.getStatus().errors().toString()).contains("remote", "does not respond"));
        assertThat(application.getProperties("b")).containsEntry("rate", "1/s");

        remote.injectedListing = null;
        secondListing.complete(Set.of());
        awaitAssertion(() -> assertThat(ruleManager.getStatus().errors()).isEmpty());
        assertThat(application.getProperties("b")).containsEntry("rate", "1/s");
    }

    @Test
    void close_afterPolling_stopsAllThreads() {
        Set<Thread> existingThreads = Thread.getAllStackTraces().keySet();
        RuleManager ruleManager = application.start(source);
        application.awaitRefresh();
        List<Thread> startedThreads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread ->
                        !existingThreads.contains(thread) && thread.getName().startsWith("sluice"))
                .toList();

        ruleManager.close();

        awaitAssertion(() -> assertThat(startedThreads).isNotEmpty().noneMatch(Thread::isAlive));
    }
}
