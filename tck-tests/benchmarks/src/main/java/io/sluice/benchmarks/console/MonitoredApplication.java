package io.sluice.benchmarks.console;

import io.sluice.Guard;
import io.sluice.cdi.config.MicroProfileConfigAdapter;
import io.sluice.console.api.Router;
import io.sluice.console.bootstrap.ServletExchange;
import io.sluice.console.edit.EditService;
import io.sluice.console.history.MetricsHistory;
import io.sluice.runtime.config.RuleManager;
import io.smallrye.config.SmallRyeConfigBuilder;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** An engine with one rule per resource, and its console, which is called without a server or network. */
public final class MonitoredApplication implements AutoCloseable {
    private static final String TOKEN = "a-token-for-the-benchmark";

    private final RuleManager ruleManager;
    private final MetricsHistory history;
    private final Router router;
    private final List<Guard> guards;

    public MonitoredApplication(int resourceCount) {
        Map<String, String> config = new HashMap<>(Map.of("sluice.console.token", TOKEN, "sluice.refresh", "1h"));
        for (int i = 0; i < resourceCount; i++) {
            config.put("sluice.rule.r" + i + ".rate", "1000000000/s");
            config.put("sluice.rule.r" + i + ".concurrency", "100000");
        }
        ruleManager = RuleManager.start(
                MicroProfileConfigAdapter.adapt(
                        new SmallRyeConfigBuilder().withDefaultValues(config).build(),
                        getClass().getClassLoader()),
                _ -> List.of());
        history = new MetricsHistory(ruleManager.getSluice().monitor(), System::nanoTime);
        router = new Router(ruleManager, history, new EditService(ruleManager, Clock.systemUTC()));
        guards = IntStream.range(0, resourceCount)
                .mapToObj(i -> ruleManager.getSluice().guard("r" + i))
                .toList();
    }

    /** Returns the guard whose charts the page displays. */
    public Guard getDisplayedGuard() {
        return guards.getFirst();
    }

    public void callEveryResource() {
        guards.forEach(guard -> guard.enter().success());
    }

    public void recordSample() {
        history.recordSample();
    }

    /** Sends the requests that the page sends each second. */
    public void refreshPage() {
        sendGetRequest("/api/status", "");
        sendGetRequest("/api/resources", "order=busiest&limit=50&trend=true");
        sendGetRequest("/api/resource", "name=r0");
        sendGetRequest("/api/rule-states", "resource=r0");
        sendGetRequest("/api/refusals", "resource=r0&limit=5");
    }

    public void sendGetRequest(String path, String query) {
        var request = createStub(HttpServletRequest.class, (_, method, arguments) -> switch (method.getName()) {
            case "getMethod" -> "GET";
            case "getQueryString" -> query;
            case "getHeader" -> arguments[0].equals("Sluice-Token") ? TOKEN : null;
            default -> null;
        });
        var response = createStub(HttpServletResponse.class, (_, method, arguments) -> {
            if (method.getName().equals("setStatus") && !arguments[0].equals(200)) {
                throw new IllegalStateException(path + " returned HTTP status " + arguments[0]);
            }
            return method.getName().equals("getOutputStream") ? new DiscardingOutputStream() : null;
        });
        try {
            router.handleRequest(new ServletExchange(request, response, path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        ruleManager.close();
    }

    private static <T> T createStub(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static final class DiscardingOutputStream extends ServletOutputStream {
        @Override
        public void write(int ignored) {}

        @Override
        public void write(byte[] ignored, int offset, int length) {}

        @Override
        public boolean isReady() {
            return true;
        }

        @Override
        public void setWriteListener(WriteListener ignored) {}
    }
}
