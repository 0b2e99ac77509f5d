package io.sluice.redis;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Captures the log lines of one logger that contain a substring. */
final class LogCapture extends Handler implements AutoCloseable {
    private final Logger logger;
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final String substring;

    /** Captures the lines of the Redis module that name one cluster. */
    LogCapture(String clusterName) {
        this("io.sluice.redis", clusterName);
    }

    LogCapture(String loggerName, String substring) {
        this.logger = Logger.getLogger(loggerName);
        this.substring = substring;
        logger.addHandler(this);
    }

    List<String> getLines() {
        return lines;
    }

    @Override
    public void publish(LogRecord entry) {
        if (entry.getMessage().contains(substring)) {
            lines.add(entry.getLevel() + " " + entry.getMessage());
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
    }
}
