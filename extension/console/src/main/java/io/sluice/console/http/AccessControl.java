package io.sluice.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.rule.GlobalConfig;
import java.security.MessageDigest;
import java.security.Principal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Authenticates operators by token or role, and protects against cross-site request forgery. */
public final class AccessControl {
    private static final String BEARER_PREFIX = "Bearer ";

    private AccessControl() {}

    /** Returns whether {@code config} has a token or a role. */
    public static boolean isConsoleEnabled(GlobalConfig.Console config) {
        return config.token() != null || config.role() != null;
    }

    /** Returns the operator's name for the audit log, or null if the request has neither the token nor the role. */
    public static @Nullable String identifyOperator(ConsoleExchange exchange, GlobalConfig.Console config) {
        if (config.token() != null && matchesToken(readToken(exchange), config.token())) {
            return "the token's holder at " + exchange.getRemoteAddress();
        }
        String role = config.role();
        if (role == null) {
            return null;
        }
        Principal user = exchange.getUserPrincipal();
        return user != null && exchange.isUserInRole(role)
                ? user.getName() + " at " + exchange.getRemoteAddress()
                : null;
    }

    /** Returns whether the request has non-bearer credentials that the server has not authenticated yet. */
    public static boolean hasUnverifiedCredentials(ConsoleExchange exchange) {
        String authorization = exchange.getRequestHeader("Authorization");
        return authorization != null && !isBearerScheme(authorization) && exchange.getUserPrincipal() == null;
    }

    /** Rejects a cross-origin browser request with 403, because it may carry an operator's cookies or credentials. */
    public static void requireSameOrigin(ConsoleExchange exchange) {
        String fetchSite = exchange.getRequestHeader("Sec-Fetch-Site");
        String origin = exchange.getRequestHeader("Origin");
        String host = exchange.getHost();
        // Browsers send Sec-Fetch-Site only to secure origins, but Origin with every write. Scripts send neither.
        boolean sameOrigin = fetchSite != null
                ? fetchSite.equals("same-origin")
                : origin == null || origin.toLowerCase(Locale.ROOT).endsWith("://" + host.toLowerCase(Locale.ROOT));
        if (!sameOrigin) {
            throw new ProblemException(
                    403,
                    "Cross-origin " + exchange.getMethod()
                            + " requests are forbidden; send the request from the console's own origin.");
        }
    }

    private static String readToken(ConsoleExchange exchange) {
        String encodedToken = exchange.getRequestHeader("Sluice-Token");
        if (encodedToken != null && !encodedToken.isEmpty()) {
            return Request.decodeUrl(encodedToken.replace("+", "%2B"));
        }
        String authorization = exchange.getRequestHeader("Authorization");
        return authorization != null && isBearerScheme(authorization)
                ? authorization.substring(BEARER_PREFIX.length()).strip()
                : "";
    }

    private static boolean isBearerScheme(String authorization) {
        return authorization.regionMatches(true, 0, BEARER_PREFIX, 0, BEARER_PREFIX.length());
    }

    private static boolean matchesToken(String receivedToken, String expectedToken) {
        // The running time depends only on the length of the first argument, which the sender already knows.
        return MessageDigest.isEqual(receivedToken.getBytes(UTF_8), expectedToken.getBytes(UTF_8));
    }
}
