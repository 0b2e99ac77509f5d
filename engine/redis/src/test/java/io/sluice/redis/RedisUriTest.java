package io.sluice.redis;

import static java.net.InetSocketAddress.createUnresolved;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.InvalidRulesException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisUriTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            127.0.0.1:6379                              | redis://
            http://:s3cret@127.0.0.1                    | write redis://
            redis://:s3cret@                            | write redis://
            redis://:s3cret@127.0.0.1/zero              | write redis://
            redis://user:s3cret                         | invalid host or port
            redis://:s3cret@127.0.0.1:70000             | invalid host or port
            redis://:s3cret@127.0.0.1,                  | invalid host or port
            redis://:s3cret@127.0.0.256                 | invalid host or port
            redis://:s3cret@[:::1]                      | invalid host or port
            redis://127.0.0.1?identity=node.p12         | does not support
            redis://:s3cret%zz@127.0.0.1                | %25
            redis://127.0.0.1?password=s3cret           | does not support
            redis://127.0.0.1?ca=store.pem              | does not support
            redis://:s3cret@127.0.0.1#shop              | or neither
            redis-sentinel://:s3cret@127.0.0.1          | or neither
            """)
    void uri_invalid_failsStartupWithoutQuotingIt(String uri, String expectedMessage) {
        try (ClusterFixture cluster = new ClusterFixture(uri, "r.rate=1/s")) {
            assertThatThrownBy(cluster::startNodeWithoutWaiting)
                    .isInstanceOf(InvalidRulesException.class)
                    .hasMessageContainingAll("sluice.cluster.uri", expectedMessage)
                    .hasMessageNotContaining("s3cret");
        }
    }

    @ParameterizedTest
    @CsvSource({"store.invalid", "STORE.Invalid.", "store..internal", ".internal"})
    void hostName_neverResolvable_isRejectedWithoutLookup(String host) {
        assertThatThrownBy(() -> RedisUri.parse("redis://" + host)).hasMessageContaining("a valid host name");
    }

    @Test
    void hosts_namesOrIpAddresses_getDefaultPort() {
        assertThat(RedisUri.parse("REDIS://redis_1, [::1]:7000/").hosts())
                .containsExactly(createUnresolved("redis_1", 6379), createUnresolved("::1", 7000));
        assertThat(RedisUri.parse("rediss-sentinel://a#shop").hosts()).containsExactly(createUnresolved("a", 26379));
    }
}
