package io.sluice.runtime.config;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.rule.ValidationError;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Owns one application's engine, and reloads its rules when the configuration or the console edits change. It
 * serializes the changes, records their results and notifies listeners; {@code RuleLayers} decides what they mean.
 *
 * <p>Lock order: this class's lock, then the engine's reload lock, then any lock of the application's validator. No
 * config source or file is read under a lock, and a guarded call takes none of them.
 */
public final class RuleManager implements AutoCloseable {
    private final CachingValidator validator;
    private final RuleLayers layers;
    private final Sluice sluice;
    private final ConfigPoller poller;
    private final List<Consumer<ReloadEvent>> listeners = new CopyOnWriteArrayList<>();
    private final Object lock = new Object();

    // Written under the lock.
    private volatile ReloadStatus status;
    private ConfigSnapshot lastSnapshot;

    /** The rules that were active after the last load attempt. Overrides have changed since, if others are active. */
    private Rules lastActiveRules;

    private RuleManager(ApplicationConfig config, CachingValidator validator, Sluice.Builder engineBuilder) {
        this.validator = validator;
        ConfigLoader loader = new ConfigLoader(config);
        lastSnapshot = loader.load();
        layers = new RuleLayers(lastSnapshot, validator, engineBuilder);
        validator.clear();
        sluice = layers.getSluice();
        lastActiveRules = sluice.rules();
        List<ValidationError> errors = lastSnapshot.appendSourceErrors(layers.getIgnoredErrors());
        status = new ReloadStatus(Instant.now(), 1, 0, errors, Map.of());
        poller = new ConfigPoller(
                loader,
                config.classLoader(),
                () -> sluice.rules().getGlobalConfig().refreshInterval(),
                this::reload);
    }

    /** Calls {@link #start(ApplicationConfig, Function, Sluice.Builder)} with the engine's default settings. */
    public static RuleManager start(ApplicationConfig config, Function<Rules, List<ValidationError>> validator) {
        return start(config, validator, Sluice.builder());
    }

    /**
     * Reads the rules, builds an engine with them, and starts polling for changes.
     *
     * @param config where the rules come from
     * @param validator validates a rule set against the application; it sees every set before that becomes active,
     *     unless the set has {@code sluice.enabled=false}
     * @param engineBuilder the engine's other settings; this method sets its rules and its validator
     * @throws InvalidRulesException with all errors, including those of {@code validator}
     */
    public static RuleManager start(
            ApplicationConfig config, Function<Rules, List<ValidationError>> validator, Sluice.Builder engineBuilder) {
        RuleManager manager = new RuleManager(config, new CachingValidator(validator), engineBuilder);
        ReloadLogger.logErrorChanges(List.of(), manager.status.errors());
        manager.poller.start(manager.lastSnapshot);
        return manager;
    }

    /** Returns the engine. */
    public Sluice getSluice() {
        return sluice;
    }

    /** Returns the last valid rules of the config sources and rule files, without edits or overrides. */
    public Rules getConfiguredRules() {
        return layers.getConfiguredRules();
    }

    /** Returns the current errors and the load counts. */
    public ReloadStatus getStatus() {
        return status;
    }

    /** Adds a listener for every later change, applied or rejected. It runs under the lock, so it must not block. */
    public void addReloadListener(Consumer<ReloadEvent> listener) {
        listeners.add(listener);
    }

    /**
     * Replaces all edits. An invalid edit is quarantined, and retried whenever the rules change.
     *
     * @param newEdits the individual changes since the previous call, which revert the overrides of their properties
     * @return one result for each rule that had such overrides
     */
    public List<SupersededOverride> restoreEdits(Collection<RuleEdit> allEdits, Collection<RuleEdit> newEdits) {
        synchronized (lock) {
            try {
                loadEdits(allEdits);
                return layers.supersedeOverrides(newEdits);
            } finally {
                validator.clear();
            }
        }
    }

    /** Returns the errors of the new or changed edits, if {@code allEdits} replaced all edits. It changes nothing. */
    public List<ValidationError> validateEdits(Collection<RuleEdit> allEdits) {
        synchronized (lock) {
            try {
                return layers.validateEdits(allEdits);
            } finally {
                validator.clear();
            }
        }
    }

    /**
     * Validates, stores and activates edits, with no reload in between.
     *
     * @param allEdits the edits that replace all current ones
     * @param newEdits as for {@link #restoreEdits}
     * @param storeEdits persists {@code allEdits}; if it throws, nothing changes
     * @return as for {@link #restoreEdits}
     * @throws InvalidRulesException with the errors of {@link #validateEdits}, before {@code storeEdits} runs
     */
    public List<SupersededOverride> commitEdits(
            Collection<RuleEdit> allEdits, Collection<RuleEdit> newEdits, Runnable storeEdits) {
        synchronized (lock) {
            try {
                List<ValidationError> errors = layers.validateEdits(allEdits);
                if (!errors.isEmpty()) {
                    throw new InvalidRulesException(errors);
                }
                storeEdits.run();
                loadEdits(allEdits);
                return layers.supersedeOverrides(newEdits);
            } finally {
                validator.clear();
            }
        }
    }

    /** Stops polling, and closes the engine. */
    @Override
    public void close() {
        poller.close();
        sluice.close();
    }

    private void loadEdits(Collection<RuleEdit> allEdits) {
        if (layers.hasSameEdits(allEdits)) {
            return;
        }
        try {
            layers.replaceEdits(allEdits);
            recordLoad(status.errors());
        } catch (InvalidRulesException e) {
            recordFailedLoad(e.faults());
        }
    }

    /** Receives every stable snapshot from the poller, changed or not. */
    private void reload(ConfigSnapshot snapshot) {
        synchronized (lock) {
            boolean changed = !snapshot.equals(lastSnapshot);
            // Keep an equal snapshot too: the loader returns that instance again, which compares in constant time.
            lastSnapshot = snapshot;
            if (!changed && !shouldRetry()) {
                return;
            }
            try {
                layers.replaceConfig(snapshot);
                recordLoad(snapshot.appendSourceErrors(layers.getIgnoredErrors()));
            } catch (InvalidRulesException e) {
                recordFailedLoad(snapshot.appendSourceErrors(e.faults()));
            } catch (RuntimeException e) {
                var error = new ValidationError("the rules", "", "could not be loaded: " + e);
                recordFailedLoad(snapshot.appendSourceErrors(List.of(error)));
                throw e;
            } finally {
                validator.clear();
            }
        }
    }

    /** A rejected configuration or a quarantined edit may have conflicted with an override that is now reverted. */
    private boolean shouldRetry() {
        boolean hasErrors =
                !status.errors().isEmpty() || !status.quarantinedEdits().isEmpty();
        return hasErrors && !RulesCache.isActive(sluice, lastActiveRules);
    }

    private void recordLoad(List<ValidationError> errors) {
        publishStatus(status.withLoad(errors, layers.getQuarantinedEdits()));
    }

    private void recordFailedLoad(List<ValidationError> errors) {
        lastActiveRules = sluice.rules();
        if (!errors.equals(status.errors())) {
            publishStatus(status.withFailedLoad(errors));
        }
    }

    private void publishStatus(ReloadStatus newStatus) {
        Rules activeRules = sluice.rules();
        ReloadLogger.logRuleChanges(lastActiveRules, activeRules);
        ReloadLogger.logErrorChanges(status.errors(), newStatus.errors());
        ReloadLogger.logQuarantinedEdits(status.quarantinedEdits(), newStatus.quarantinedEdits());
        lastActiveRules = activeRules;
        status = newStatus;
        ReloadEvent event = new ReloadEvent(activeRules, newStatus.errors());
        listeners.forEach(listener -> listener.accept(event));
    }
}
