package io.sluice.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.internal.match.IpAddress;
import io.sluice.internal.match.IpAddressParser;
import io.sluice.rule.Attribute;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Converts attribute values to keys of bounded length. Different values get different keys, except under
 * {@code ignore-case} and for the addresses of one client. Keys are stored in Redis, so their text is a released
 * format.
 */
public final class KeyNormalizer {
    private static final int MAX_VERBATIM_LENGTH = 64;

    /** With its digest, a truncated key is longer than any verbatim key, so no value can collide with one. */
    private static final int TRUNCATED_PREFIX_LENGTH = 24;

    private KeyNormalizer() {}

    /** Returns {@code value} in the form that keys are compared in. A missing value is the empty string. */
    public static String normalizeValue(Attribute attribute, @Nullable String value, boolean ignoreCase) {
        if (value == null) {
            return "";
        }
        if (attribute.kind() == Attribute.Kind.IP
                && IpAddressParser.mayBeIpv6(value)
                && IpAddressParser.parse(value) instanceof IpAddress address) {
            // One client can use any IPv6 address of its /64.
            return address.representsIpv4() ? address.toIpv4().toString() : address.formatNetwork();
        }
        return ignoreCase ? value.toLowerCase(Locale.ROOT) : value;
    }

    /** Returns one component of a composite key: truncated, and with its separator characters escaped. */
    public static String escapeComponent(String component) {
        String text = truncateKey(component);
        return text.indexOf('|') < 0 && text.indexOf('\\') < 0
                ? text
                : text.replace("\\", "\\\\").replace("|", "\\|");
    }

    /** Returns a short {@code key} unchanged, and a long one as its prefix followed by its SHA-256 digest. */
    public static String truncateKey(String key) {
        return key.length() <= MAX_VERBATIM_LENGTH ? key : digestKey(key);
    }

    private static String digestKey(String key) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8));
            return key.substring(0, TRUNCATED_PREFIX_LENGTH) + "~"
                    + Base64.getUrlEncoder().encodeToString(digest);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("SHA-256 is unavailable, although the Java platform requires it", e);
        }
    }

    /** Hashes {@code key} uniformly to [0, 1). The result is the same on every node and in every run. */
    public static double hashToUnitInterval(String key) {
        long hash = 0;
        for (int i = 0; i < key.length(); i++) {
            hash = (hash + key.charAt(i) + 1) * 0x9E3779B97F4A7C15L;
            hash ^= hash >>> 29;
        }
        hash = (hash + 1) * 0xBF58476D1CE4E5B9L;
        return (double) (hash >>> 11) * 0x1p-53;
    }
}
