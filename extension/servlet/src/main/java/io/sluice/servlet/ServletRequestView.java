package io.sluice.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.runtime.context.RequestView;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URLDecoder;
import java.security.Principal;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A request outside any JAX-RS endpoint, such as one to a plain servlet. */
final class ServletRequestView extends RequestView {
    private final HttpServletRequest request;

    ServletRequestView(HttpServletRequest request) {
        this.request = request;
    }

    @Override
    public String getPeerAddress() {
        return request.getRemoteAddr();
    }

    @Override
    public List<String> getHeaderValues(String name) {
        return Collections.list(request.getHeaders(name));
    }

    // This parses the query string itself, because getParameterValues would consume a form body.
    @Override
    public List<String> getQueryValues(String name) {
        String query = request.getQueryString();
        return query == null
                ? List.of()
                : Arrays.stream(query.split("&"))
                        .map(pair -> pair.split("=", 2))
                        .filter(pair -> decodeLeniently(pair[0]).equals(name))
                        .map(pair -> pair.length > 1 ? decodeLeniently(pair[1]) : "")
                        .toList();
    }

    @Override
    public @Nullable String getPathVariable(String name) {
        return null;
    }

    @Override
    public @Nullable String getCookieValue(String name) {
        Cookie[] cookies = request.getCookies();
        if (cookies != null) {
            for (Cookie cookie : cookies) {
                if (cookie.getName().equals(name)) {
                    return cookie.getValue();
                }
            }
        }
        return null;
    }

    @Override
    protected @Nullable Principal readPrincipal() {
        return request.getUserPrincipal();
    }

    @Override
    protected boolean isUserInRole(String role) {
        return request.isUserInRole(role);
    }

    /** Returns {@code text} unchanged if it has a malformed escape. */
    private static String decodeLeniently(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException _) {
            return text;
        }
    }
}
