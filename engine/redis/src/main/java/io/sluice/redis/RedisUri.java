package io.sluice.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.spi.ClusterStoreException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parsed {@code sluice.cluster.uri}. No error message quotes it, since any part of a malformed URI can be a
 * password.
 *
 * @param hosts the server, some nodes of a Redis Cluster, or the sentinels; unresolved
 * @param caFile the certificates to trust; null for the JVM's trust store
 * @param clientKeyStore the client certificate; null for the JVM's key store
 * @param masterName the name of the master in Redis Sentinel; null without sentinels
 */
record RedisUri(
        List<InetSocketAddress> hosts,
        Credentials credentials,
        int database,
        boolean tls,
        @Nullable Path caFile,
        @Nullable ClientKeyStore clientKeyStore,
        @Nullable String masterName,
        Credentials sentinelCredentials) {

    private static final int DEFAULT_PORT = 6379;
    private static final int DEFAULT_SENTINEL_PORT = 26379;

    private static final Pattern URI_PATTERN = Pattern.compile(
            "(?:redis|valkey)(?<tls>s)?(?<sentinel>-sentinel)?://(?:(?<login>.*)@)?(?<hosts>[^/?#@]+)"
                    + "(?:/(?<database>\\d{1,9})?)?(?:\\?(?<options>[^#@]*))?(?:#(?<master>[^?@]+))?",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern HOST_PATTERN =
            Pattern.compile("(?:\\[(?<ipv6>[\\p{XDigit}:.]+)]|(?<name>[\\w.-]+))(?::(?<port>\\d{1,5}))?");

    private static final Pattern IP_LITERAL_PATTERN = Pattern.compile("[\\d.]+|.*:.*");

    /** Matches an empty label, or the domain {@code invalid}, which never resolves (RFC 6761). */
    private static final Pattern INVALID_NAME_PATTERN =
            Pattern.compile("^\\.|\\.\\.|(^|\\.)invalid\\.?$", Pattern.CASE_INSENSITIVE);

    /** A PKCS #12 file with the client's certificate and private key. */
    record ClientKeyStore(Path file, String password) {
        @Override
        public String toString() {
            return "ClientKeyStore[hidden]";
        }
    }

    /** A user name and a password, each null if the URI has none. */
    record Credentials(@Nullable String user, @Nullable String password) {
        static Credentials parse(@Nullable String text) {
            if (text == null || text.isEmpty() || text.equals(":")) {
                return new Credentials(null, null);
            }
            int colonIndex = text.indexOf(':');
            return new Credentials(
                    colonIndex > 0 ? decodePercent(text.substring(0, colonIndex)) : null,
                    decodePercent(text.substring(colonIndex + 1)));
        }

        @Override
        public String toString() {
            return "Credentials[hidden]";
        }
    }

    static RedisUri parse(String text) {
        Matcher matcher = URI_PATTERN.matcher(text);
        if (!matcher.matches()) {
            throw new ClusterStoreException("is not a Redis URI; write redis://[user:password@]host[:port][/database],"
                    + " rediss://... for TLS, or redis-sentinel://host:port,host:port#master");
        }
        boolean tls = matcher.group("tls") != null;
        boolean sentinel = matcher.group("sentinel") != null;
        String masterName = matcher.group("master");
        if (sentinel != (masterName != null)) {
            throw new ClusterStoreException("must have both a sentinel scheme and a master name, or neither;"
                    + " write redis-sentinel://host:port,host:port#master");
        }
        Map<String, String> options = parseOptions(matcher.group("options"));
        String caPath = tls ? options.remove("ca") : null;
        String keyStorePath = tls ? options.remove("identity") : null;
        String keyStorePassword = keyStorePath == null ? null : options.remove("identity-password");
        String sentinelCredentials = sentinel ? options.remove("sentinel-login") : null;
        if (!options.isEmpty()) {
            throw new ClusterStoreException(
                    "has an option that its scheme does not support; rediss:// takes ?ca=<PEM file>"
                            + " and identity=<PKCS #12 file>&identity-password=<its password>,"
                            + " and redis-sentinel:// takes ?sentinel-login=[user:]password");
        }
        return new RedisUri(
                Arrays.stream(matcher.group("hosts").split(",", -1))
                        .map(host -> parseHost(host.strip(), sentinel ? DEFAULT_SENTINEL_PORT : DEFAULT_PORT))
                        .toList(),
                Credentials.parse(matcher.group("login")),
                matcher.group("database") == null ? 0 : Integer.parseInt(matcher.group("database")),
                tls,
                caPath == null ? null : Path.of(decodePercent(caPath)),
                keyStorePath == null
                        ? null
                        : new ClientKeyStore(
                                Path.of(decodePercent(keyStorePath)),
                                decodePercent(Objects.toString(keyStorePassword, ""))),
                masterName == null ? null : decodePercent(masterName),
                Credentials.parse(sentinelCredentials));
    }

    private static InetSocketAddress parseHost(String text, int defaultPort) {
        Matcher matcher = HOST_PATTERN.matcher(text);
        if (matcher.matches()) {
            int port = matcher.group("port") == null ? defaultPort : Integer.parseInt(matcher.group("port"));
            String name = matcher.group(matcher.group("name") == null ? "ipv6" : "name");
            if (port > 0 && port <= 65535 && isValidHost(name)) {
                return InetSocketAddress.createUnresolved(name, port);
            }
        }
        throw new ClusterStoreException(
                "has an invalid host or port; write host, host:port or [IPv6]:port, with a valid host name"
                        + " or IP address and a port from 1 to 65535");
    }

    /** Returns whether {@code host} has the form of an IP address rather than of a name. */
    static boolean isIpLiteral(String host) {
        return IP_LITERAL_PATTERN.matcher(host).matches();
    }

    /** Does no DNS lookup: a name that does not resolve now may resolve later, such as that of a container. */
    private static boolean isValidHost(String host) {
        if (!isIpLiteral(host)) {
            return !INVALID_NAME_PATTERN.matcher(host).find();
        }
        try {
            var _ = InetAddress.ofLiteral(host);
            return true;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    private static Map<String, String> parseOptions(@Nullable String query) {
        Map<String, String> options = new HashMap<>();
        if (query != null && !query.isEmpty()) {
            for (String option : query.split("&", -1)) {
                String[] nameAndValue = option.split("=", 2);
                options.put(
                        nameAndValue.length == 2 ? nameAndValue[0].toLowerCase(Locale.ROOT) : "",
                        nameAndValue[nameAndValue.length - 1]);
            }
        }
        return options;
    }

    private static String decodePercent(String text) {
        try {
            // URLDecoder reads '+' as a space, which is correct only for HTML forms.
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException _) {
            throw new ClusterStoreException("has an invalid percent-encoding; write %25 for a percent sign");
        }
    }
}
