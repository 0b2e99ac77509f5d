package io.sluice.console;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.sluice.console.api.Router;
import io.sluice.console.edit.EditService;
import io.sluice.console.history.MetricsHistory;
import io.sluice.console.http.AccessControl;
import io.sluice.console.http.ConsoleExchange;
import io.sluice.runtime.config.RuleManager;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Clock;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** One application's console. It starts no thread until a token, a role or an edit repository is configured. */
public final class Console implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("io.sluice.console");
    private static final long SAMPLE_INTERVAL_MILLIS = 1000;
    private static final long EDIT_POLL_INTERVAL_MILLIS = 200;

    private final RuleManager ruleManager;
    private final MetricsHistory history;
    private final EditService editService;
    private final Router router;
    private final ScheduledThreadPoolExecutor scheduler;
    private @Nullable Future<?> samplingTask;
    private @Nullable Future<?> editPollingTask;

    /** Activates the stored edits before it returns. */
    public Console(RuleManager ruleManager) {
        this.ruleManager = ruleManager;
        history = new MetricsHistory(ruleManager.getSluice().monitor(), System::nanoTime);
        editService = new EditService(ruleManager, Clock.systemUTC());
        router = new Router(ruleManager, history, editService);
        // One thread for each task, so that a slow edit repository does not delay sampling.
        scheduler = new ScheduledThreadPoolExecutor(
                2, Thread.ofPlatform().name("sluice-console-", 1).daemon().factory());
        scheduler.setKeepAliveTime(5, SECONDS);
        scheduler.allowCoreThreadTimeOut(true);
        editService.pollRepository();
        ruleManager.addReloadListener(_ -> updateScheduledTasks());
        updateScheduledTasks();
    }

    /** Reads one request and writes its response. */
    public void handleRequest(ConsoleExchange exchange) throws IOException {
        router.handleRequest(exchange);
    }

    /** Stops the background tasks and waits for them to finish. */
    @Override
    public void close() {
        synchronized (this) {
            scheduler.shutdown();
        }
        scheduler.close();
    }

    private synchronized void updateScheduledTasks() {
        if (scheduler.isShutdown()) {
            return;
        }
        boolean enabled = AccessControl.isConsoleEnabled(
                ruleManager.getSluice().rules().getGlobalConfig().console());
        if (enabled && samplingTask == null) {
            samplingTask = scheduleTask("sample metrics", history::recordSample, SAMPLE_INTERVAL_MILLIS);
        } else if (!enabled && samplingTask != null) {
            samplingTask.cancel(false);
            samplingTask = null;
            history.clearSamples();
        }
        // Edits also apply while the console is disabled. Polling is never cancelled, so that removing the
        // repository from the configuration deactivates its edits.
        if (editPollingTask == null && editService.hasRepository()) {
            editPollingTask =
                    scheduleTask("poll the edit repository", editService::pollRepository, EDIT_POLL_INTERVAL_MILLIS);
        }
    }

    private Future<?> scheduleTask(String description, Runnable task, long intervalMillis) {
        Runnable loggingTask = () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                LOG.log(
                        Level.WARNING,
                        "The console failed to " + description + "; retrying in " + intervalMillis + " ms",
                        e);
            }
        };
        // After a pause, a fixed rate would catch up with sample intervals too short to give meaningful rates.
        return scheduler.scheduleWithFixedDelay(loggingTask, 0, intervalMillis, MILLISECONDS);
    }
}
