package io.sluice.console.bootstrap;

import io.sluice.console.Console;
import io.sluice.runtime.config.RuleManager;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.Extension;
import org.jspecify.annotations.Nullable;

/** Starts and stops the console with the application. The container loads it as a service. */
public class ConsoleExtension implements Extension {
    private volatile @Nullable Console console;

    /** Called by the container. */
    public ConsoleExtension() {}

    // Runs after the engine starts and before any bean or request can call it, so stored edits apply to every call.
    void startConsole(@Observes @Priority(4000) AfterDeploymentValidation event, BeanManager beanManager) {
        console = new Console(
                beanManager.createInstance().select(RuleManager.class).get());
    }

    void stopConsole(@Observes @Priority(1000) BeforeShutdown event) {
        Console runningConsole = console;
        if (runningConsole != null) {
            runningConsole.close();
        }
    }

    /** Returns the running console, or null before the deployment has been validated. */
    public @Nullable Console getConsole() {
        return console;
    }
}
