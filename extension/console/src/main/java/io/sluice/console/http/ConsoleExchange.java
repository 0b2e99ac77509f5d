package io.sluice.console.http;

import java.io.IOException;
import java.io.InputStream;
import java.security.Principal;
import org.jspecify.annotations.Nullable;

/** One HTTP request and its response. A server integration implements this interface to host the console. */
public interface ConsoleExchange {
    String getMethod();

    /** Returns the decoded path after {@code /sluice}. */
    String getPath();

    /** Returns the URL-encoded query string, or the empty string if there is none. */
    String getQueryString();

    @Nullable
    String getRequestHeader(String name);

    /** Returns the {@code Host} header, or the server's name if the header is absent. */
    String getHost();

    /** Returns the IP address of the connection's peer. */
    String getRemoteAddress();

    /** Returns the declared length of the request body in bytes, or -1 if it is unknown. */
    long getContentLength();

    /** Returns the same stream on every call. */
    InputStream getRequestBody() throws IOException;

    /** Returns the user whom the application has authenticated, or null. */
    @Nullable
    Principal getUserPrincipal();

    boolean isUserInRole(String role);

    /**
     * Runs the application's login mechanism.
     *
     * @return false if the mechanism has written the response, such as a challenge; true if the console must write it
     */
    boolean authenticateUser();

    void setStatus(int status);

    void setResponseHeader(String name, String value);

    /** Writes the complete response body. The server omits it for a {@code HEAD} request. */
    void writeBody(String contentType, byte[] body) throws IOException;

    /** Sends the buffered response to the client. */
    void flushResponse() throws IOException;
}
