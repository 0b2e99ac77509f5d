package io.sluice.console;

import static io.sluice.console.RuleManagerFixture.startRuleManager;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.runtime.config.RuleManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConsoleTest {
    private static List<Thread> findConsoleThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("sluice-console"))
                .toList();
    }

    @Test
    void console_withoutTokenOrRole_startsNoThread() {
        try (RuleManager ruleManager = startRuleManager(Map.of("sluice.rule.orders.rate", "1/s"));
                var _ = new Console(ruleManager)) {
            assertThat(findConsoleThreads()).isEmpty();
        }
    }

    @Test
    void close_enabledConsole_terminatesItsThreads() throws InterruptedException {
        try (RuleManager ruleManager = startRuleManager(Map.of("sluice.console.role", "operator"))) {
            Console console = new Console(ruleManager);
            List<Thread> threads = findConsoleThreads();
            console.close();

            assertThat(threads).isNotEmpty();
            for (Thread thread : threads) {
                assertThat(thread.join(Duration.ofMinutes(1))).isTrue();
            }
        }
    }
}
