package io.sluice.console.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.Monitor.RejectionEvent;
import io.sluice.rule.Attribute;
import io.sluice.rule.GlobalConfig;
import io.sluice.rule.Rule;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Redacts the parts of a key that may be secrets, such as an API key from a header or a session cookie. */
final class KeyRedactor {
    private static final String MAC_ALGORITHM = "HmacSHA256";
    private static final int MAX_VISIBLE_ID_LENGTH = 16;
    private static final Pattern SECRET_NAME =
            Pattern.compile("(?i)token|secret|key|pass|pwd|auth|session|code|pin|otp|card|credential");

    // Handles are HMACs, because a plain digest of a short value can be reversed by brute force.
    private final SecretKeySpec macKey;

    KeyRedactor() {
        byte[] randomBytes = new byte[32];
        new SecureRandom().nextBytes(randomBytes);
        macKey = new SecretKeySpec(randomBytes, MAC_ALGORITHM);
    }

    /** Returns an opaque identifier of {@code key}, which is stable until the application stops. */
    String computeHandle(String key) {
        try {
            Mac mac = Mac.getInstance(MAC_ALGORITHM);
            mac.init(macKey);
            return HexFormat.of().formatHex(mac.doFinal(key.getBytes(UTF_8)), 0, 12);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("The JVM does not provide the mandatory algorithm " + MAC_ALGORITHM, e);
        }
    }

    /** Returns the display form of {@code key}. {@code rule} is null if the rule has been removed. */
    String redactKey(String key, @Nullable Rule rule, GlobalConfig globalConfig) {
        List<Attribute> attributes = rule == null || rule.keying() == null
                ? List.of()
                : rule.keying().attributes();
        return redactValues(key, attributes, globalConfig.callerAttribute());
    }

    /** Returns the display form of the event's key. It uses the event's attributes, since the rule may have changed. */
    @Nullable
    String redactKey(RejectionEvent event) {
        return event.key() == null ? null : redactValues(event.key(), event.per(), event.caller());
    }

    private String redactValues(String key, List<Attribute> attributes, @Nullable Attribute callerAttribute) {
        String[] values = attributes.size() == 1 ? new String[] {key} : key.split("\\|", -1);
        if (values.length != attributes.size()) {
            return maskValue(key);
        }
        StringJoiner displayText = new StringJoiner(" | ");
        for (int i = 0; i < values.length; i++) {
            String value = values[i];
            displayText.add(
                    value.isEmpty()
                            ? "(none)"
                            : isSafeToShow(value, attributes.get(i), callerAttribute) ? value : maskValue(value));
        }
        return displayText.toString();
    }

    private static boolean isSafeToShow(String value, Attribute attribute, @Nullable Attribute callerAttribute) {
        return switch (attribute.kind()) {
            case IP, PRINCIPAL, ROLE, RESOURCE, VIA -> true;
            case CALLER -> callerAttribute == null || isSafeToShow(value, callerAttribute, null);
            case PATH -> isNonSecretId(value, attribute);
            // An argument without a property path has no name to match against SECRET_NAME.
            case ARG -> attribute.getSelector().contains(".") && isNonSecretId(value, attribute);
            case HEADER, QUERY, COOKIE, BEAN -> false;
        };
    }

    private static boolean isNonSecretId(String value, Attribute attribute) {
        return value.length() <= MAX_VISIBLE_ID_LENGTH
                && !SECRET_NAME.matcher(attribute.getSelector()).find();
    }

    private String maskValue(String value) {
        int prefixLength = Math.min(4, value.codePointCount(0, value.length()) / 4);
        return value.substring(0, value.offsetByCodePoints(0, prefixLength)) + "…#"
                + computeHandle(value).substring(0, 4);
    }
}
