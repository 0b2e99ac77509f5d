package io.sluice.suite.console.app;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.security.enterprise.AuthenticationStatus;
import jakarta.security.enterprise.authentication.mechanism.http.HttpAuthenticationMechanism;
import jakarta.security.enterprise.authentication.mechanism.http.HttpMessageContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Set;

/** Accepts {@code Authorization: Test <user> <role>} without verification. */
@ApplicationScoped
public class TestAuthenticationMechanism implements HttpAuthenticationMechanism {
    @Override
    public AuthenticationStatus validateRequest(
            HttpServletRequest request, HttpServletResponse response, HttpMessageContext context) {
        String[] credentials =
                String.valueOf(request.getHeader("Authorization")).split(" ", -1);
        if (credentials[0].equals("Test")) {
            return context.notifyContainerAboutLogin(credentials[1], Set.of(credentials[2]));
        }
        if (context.isProtected() || context.isAuthenticationRequest()) {
            response.setHeader("WWW-Authenticate", "Test");
            return context.responseUnauthorized();
        }
        return context.doNothing();
    }
}
