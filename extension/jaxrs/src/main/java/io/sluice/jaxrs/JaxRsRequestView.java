package io.sluice.jaxrs;

import io.sluice.runtime.context.RequestView;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Cookie;
import jakarta.ws.rs.core.SecurityContext;
import java.security.Principal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A request as its endpoint sees it, including the changes that filters make to its headers or its user. */
final class JaxRsRequestView extends RequestView {
    private final ContainerRequestContext request;

    /** The servlet filter's view of the same request. JAX-RS itself has no access to the connection. */
    private final @Nullable RequestView servletView;

    private final JaxRsContainer container;

    JaxRsRequestView(ContainerRequestContext request, @Nullable RequestView servletView, JaxRsContainer container) {
        this.request = request;
        this.servletView = servletView;
        this.container = container;
    }

    @Override
    public @Nullable String getPeerAddress() {
        if (servletView != null) {
            return servletView.getPeerAddress();
        }
        return request.getProperty(PEER_PROPERTY) instanceof String address ? address : container.findPeerAddress();
    }

    @Override
    public List<String> getHeaderValues(String name) {
        return Objects.requireNonNullElse(request.getHeaders().get(name), List.of());
    }

    @Override
    public List<String> getQueryValues(String name) {
        try {
            return Objects.requireNonNullElse(
                    request.getUriInfo().getQueryParameters().get(name), List.of());
        } catch (IllegalArgumentException _) {
            // The query is malformed, so the endpoint cannot read it either.
            return List.of();
        }
    }

    @Override
    public @Nullable String getPathVariable(String name) {
        return request.getUriInfo().getPathParameters().getFirst(name);
    }

    @Override
    public @Nullable String getCookieValue(String name) {
        try {
            Cookie cookie = request.getCookies().get(name);
            return cookie == null ? null : cookie.getValue();
        } catch (RuntimeException _) {
            // JAX-RS does not specify the exception for a malformed cookie.
            return null;
        }
    }

    @Override
    protected @Nullable Principal readPrincipal() {
        SecurityContext security = request.getSecurityContext();
        return security == null ? null : security.getUserPrincipal();
    }

    @Override
    protected boolean isUserInRole(String role) {
        SecurityContext security = request.getSecurityContext();
        return security != null && security.isUserInRole(role);
    }
}
