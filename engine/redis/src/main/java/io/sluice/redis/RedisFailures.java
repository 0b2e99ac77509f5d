package io.sluice.redis;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisException;
import io.lettuce.core.protocol.RedisProtocolException;
import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.ssl.NotSslRecordException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Classifies and describes the exceptions of Lettuce. */
final class RedisFailures {
    /** Matches the errors of a server that is starting, failing over, busy or unable to write. */
    private static final Pattern TRANSIENT_ERROR = Pattern.compile(
            "\\b(LOADING|BUSY|READONLY|MASTERDOWN|NOREPLICAS|CLUSTERDOWN|MOVED|ASK|TRYAGAIN|OOM|MISCONF)\\b|max number");

    private static final Pattern OUT_OF_MEMORY_ERROR = Pattern.compile("\\bOOM\\b");

    /** Matches a write failure with its script and line, which differ between the attempts of one outage. */
    private static final Pattern SCRIPT_LOCATION =
            Pattern.compile("^((?:OOM|READONLY|NOREPLICAS|MISCONF) .*?)\\.?(?: script: .*)?$");

    private static final Pattern CLIENT_CERTIFICATE_ALERT =
            Pattern.compile("certificate_required|bad_certificate|unknown_ca");

    private RedisFailures() {}

    /**
     * Returns whether no retry can succeed: a wrong password, a missing permission, a bad certificate, or not Redis.
     */
    static boolean isPermanent(Throwable failure) {
        return listCauses(failure).stream().anyMatch(RedisFailures::isPermanentCause);
    }

    static boolean hasErrorReply(Throwable failure) {
        return listCauses(failure).stream().anyMatch(RedisCommandExecutionException.class::isInstance);
    }

    static boolean isOutOfMemory(Throwable failure) {
        return failure instanceof RedisCommandExecutionException
                && OUT_OF_MEMORY_ERROR.matcher(failure.toString()).find();
    }

    /** Returns whether Lettuce did not write a command, because its connection is not open. */
    static boolean isNotConnected(Throwable failure) {
        return String.valueOf(failure.getMessage()).startsWith("Currently not connected");
    }

    /** Returns whether Redis Cluster did not run a command, because no server of a migrating slot has all its keys. */
    static boolean isSlotMigrating(@Nullable Throwable failure) {
        return failure instanceof RedisCommandExecutionException
                && String.valueOf(failure.getMessage()).startsWith("TRYAGAIN");
    }

    /** Returns a short description of {@code failure}, which can quote a reply of the server. */
    static String describe(Throwable failure, Duration timeout) {
        List<Throwable> causes = listCauses(failure);
        Throwable cause = causes.stream()
                .filter(RedisFailures::isPermanentCause)
                .findFirst()
                .orElse(causes.getLast());
        Throwable rootCause = Stream.iterate(cause, Objects::nonNull, Throwable::getCause)
                .toList()
                .getLast();
        return switch (rootCause) {
            case RedisCommandTimeoutException _, ConnectTimeoutException _ ->
                "timed out (sluice.cluster.timeout=" + timeout.toMillis() + " ms; at least "
                        + ClientFactory.MIN_CONNECT_TIMEOUT_MILLIS + " ms to connect)";
            case UnknownHostException _ -> "cannot resolve the host name in sluice.cluster.uri";
            case UnresolvedAddressException _ -> "cannot resolve the host name that Redis reports for its master";
            case RedisProtocolException _ -> "Unknown reply: the server does not use the Redis protocol";
            case NotSslRecordException _ -> "Unknown reply: the server does not use TLS";
            case RedisCommandExecutionException _ ->
                SCRIPT_LOCATION.matcher(String.valueOf(rootCause.getMessage())).replaceFirst("$1");
            case RedisException _ when isNotConnected(rootCause) -> "Redis has closed the connection";
            default -> rootCause.getClass().getSimpleName() + ": " + rootCause.getMessage();
        };
    }

    private static boolean isPermanentCause(Throwable cause) {
        return switch (cause) {
            case RedisCommandExecutionException _ ->
                !TRANSIENT_ERROR.matcher(cause.toString()).find();
            case CertificateException _, RedisProtocolException _, NotSslRecordException _ -> true;
            case SSLException _ ->
                CLIENT_CERTIFICATE_ALERT.matcher(cause.toString()).find();
            default -> false;
        };
    }

    /** Includes suppressed exceptions, as which Lettuce reports the failures of the servers that it has tried. */
    private static List<Throwable> listCauses(Throwable failure) {
        List<Throwable> causes = new ArrayList<>(List.of(failure));
        for (int i = 0; i < causes.size(); i++) {
            Throwable current = causes.get(i);
            Stream.concat(Stream.ofNullable(current.getCause()), Stream.of(current.getSuppressed()))
                    .filter(cause -> !causes.contains(cause))
                    .forEachOrdered(causes::add);
        }
        return causes;
    }
}
