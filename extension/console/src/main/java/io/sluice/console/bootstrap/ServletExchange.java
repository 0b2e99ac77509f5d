package io.sluice.console.bootstrap;

import io.sluice.console.http.ConsoleExchange;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.security.Principal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adapts a servlet request and its response to {@link ConsoleExchange}. */
public final class ServletExchange implements ConsoleExchange {
    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final String path;

    /** Creates an adapter. {@code path} is the part of the request path after {@code /sluice}. */
    public ServletExchange(HttpServletRequest request, HttpServletResponse response, String path) {
        this.request = request;
        this.response = response;
        this.path = path;
    }

    @Override
    public String getMethod() {
        return request.getMethod();
    }

    @Override
    public String getPath() {
        return path;
    }

    @Override
    public String getQueryString() {
        return Objects.requireNonNullElse(request.getQueryString(), "");
    }

    @Override
    public @Nullable String getRequestHeader(String name) {
        return request.getHeader(name);
    }

    @Override
    public String getHost() {
        return Objects.requireNonNullElse(request.getHeader("Host"), request.getServerName());
    }

    @Override
    public String getRemoteAddress() {
        return request.getRemoteAddr();
    }

    @Override
    public long getContentLength() {
        return request.getContentLengthLong();
    }

    @Override
    public InputStream getRequestBody() throws IOException {
        return request.getInputStream();
    }

    @Override
    public @Nullable Principal getUserPrincipal() {
        return request.getUserPrincipal();
    }

    @Override
    public boolean isUserInRole(String role) {
        return request.isUserInRole(role);
    }

    @Override
    public boolean authenticateUser() {
        try {
            return request.authenticate(response);
        } catch (ServletException | IOException _) {
            // No login mechanism is configured, or it failed. Unless it has responded, the console sends its own 401.
            return !response.isCommitted();
        }
    }

    @Override
    public void setStatus(int status) {
        response.setStatus(status);
    }

    @Override
    public void setResponseHeader(String name, String value) {
        response.setHeader(name, value);
    }

    @Override
    public void writeBody(String contentType, byte[] body) throws IOException {
        response.setContentType(contentType);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }

    @Override
    public void flushResponse() throws IOException {
        response.flushBuffer();
    }
}
