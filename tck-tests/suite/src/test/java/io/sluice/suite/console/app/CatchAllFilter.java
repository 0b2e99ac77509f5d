package io.sluice.suite.console.app;

import jakarta.servlet.FilterChain;
import jakarta.servlet.annotation.WebFilter;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

/** Handles every request without calling the chain, like a web framework that is implemented as a filter. */
@WebFilter("/*")
@SuppressWarnings("serial")
public class CatchAllFilter extends HttpFilter {
    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain) {
        response.setStatus(418);
    }
}
