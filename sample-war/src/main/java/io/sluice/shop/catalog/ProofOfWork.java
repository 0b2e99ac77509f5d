package io.sluice.shop.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.enterprise.context.ApplicationScoped;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Issues and verifies proof-of-work challenges. A proof is {@code <challenge>:<nonce>}, and its SHA-256 hash starts
 * with {@code ZERO_BITS} zero bits. A challenge contains its own signed expiry time, so the server stores nothing.
 */
@ApplicationScoped
public class ProofOfWork {
    private static final int ZERO_BITS = 14;
    private static final Duration LIFETIME = Duration.ofMinutes(5);
    private static final Pattern PROOF_PATTERN =
            Pattern.compile("(?<expiry>\\d{1,15})\\.(?<signature>[0-9a-f]{64}):\\d{1,15}");

    private final byte[] secret = new byte[32];

    public record Challenge(String reason, String challenge, int zeroBits) {}

    public ProofOfWork() {
        new SecureRandom().nextBytes(secret);
    }

    public Challenge createChallenge() {
        String expiry = Long.toString(Instant.now().plus(LIFETIME).toEpochMilli());
        return new Challenge("challenge", expiry + "." + HexFormat.of().formatHex(computeSignature(expiry)), ZERO_BITS);
    }

    public boolean isValid(String proof) {
        Matcher matcher = PROOF_PATTERN.matcher(proof);
        return matcher.matches()
                && Instant.now().toEpochMilli() < Long.parseLong(matcher.group("expiry"))
                && MessageDigest.isEqual(
                        computeSignature(matcher.group("expiry")),
                        HexFormat.of().parseHex(matcher.group("signature")))
                && Integer.numberOfLeadingZeros(
                                ByteBuffer.wrap(computeSha256(proof)).getInt())
                        >= ZERO_BITS;
    }

    private byte[] computeSignature(String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret, mac.getAlgorithm()));
            return mac.doFinal(text.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("The JDK does not provide HmacSHA256", e);
        }
    }

    private static byte[] computeSha256(String text) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("The JDK does not provide SHA-256", e);
        }
    }
}
