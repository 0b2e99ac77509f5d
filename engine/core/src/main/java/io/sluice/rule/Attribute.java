package io.sluice.rule;

/**
 * A named value of a call, which {@code per}, {@code cost} and conditions refer to.
 *
 * @param name the name by which the engine looks the value up, such as {@code ip} or {@code header:User-Agent}; the
 *     part before the colon is in lower case
 */
public record Attribute(Kind kind, String name) {
    /** Interns {@code name}, so that comparing it with a string literal in a {@code Call} succeeds on identity. */
    public Attribute {
        name = name.intern();
    }

    /** The part of the name before the colon. Each constant's name, in lower case, is a released attribute name. */
    public enum Kind {
        RESOURCE,
        IP,
        PRINCIPAL,
        ROLE,
        CALLER,
        VIA,
        HEADER,
        QUERY,
        PATH,
        COOKIE,
        ARG,
        BEAN
    }

    /** Returns the part of the name after the colon, such as {@code User-Agent}; empty if there is no colon. */
    public String getSelector() {
        int colonIndex = name.indexOf(':');
        return colonIndex < 0 ? "" : name.substring(colonIndex + 1);
    }
}
