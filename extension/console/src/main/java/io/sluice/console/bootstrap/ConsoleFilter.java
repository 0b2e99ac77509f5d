package io.sluice.console.bootstrap;

import io.sluice.console.Console;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Handles every request under {@link #BASE_PATH}, and never invokes the rest of the filter chain. */
final class ConsoleFilter implements Filter {
    static final String BASE_PATH = "/sluice";

    private volatile @Nullable Console console;

    @Override
    public void doFilter(ServletRequest servletRequest, ServletResponse servletResponse, FilterChain chain)
            throws IOException {
        var request = (HttpServletRequest) servletRequest;
        var response = (HttpServletResponse) servletResponse;
        Console runningConsole = findConsole();
        if (runningConsole == null) {
            response.setStatus(HttpServletResponse.SC_NOT_FOUND);
            return;
        }
        // The application's servlet mappings determine the split, but the concatenation is always the full path.
        String path = request.getServletPath() + Objects.requireNonNullElse(request.getPathInfo(), "");
        runningConsole.handleRequest(new ServletExchange(request, response, path.substring(BASE_PATH.length())));
    }

    // The lookup is lazy because some servers initialize filters before CDI.
    private @Nullable Console findConsole() {
        if (console == null) {
            console = CDI.current()
                    .getBeanManager()
                    .getExtension(ConsoleExtension.class)
                    .getConsole();
        }
        return console;
    }
}
