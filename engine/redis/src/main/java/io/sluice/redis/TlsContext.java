package io.sluice.redis;

import io.lettuce.core.SslOptions;
import io.sluice.spi.ClusterStoreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The certificates that the URI names, or the JVM's trust store and key store if it names none. */
final class TlsContext {
    private final @Nullable TrustManagerFactory trustManagers;
    private final @Nullable KeyManagerFactory keyManagers;

    TlsContext(RedisUri uri) {
        Path caFile = uri.caFile();
        RedisUri.ClientKeyStore clientKeyStore = uri.clientKeyStore();
        trustManagers = caFile == null ? null : loadTrustManagers(caFile);
        if (clientKeyStore != null) {
            keyManagers = loadKeyManagers(
                    clientKeyStore,
                    "PKCS12",
                    "the option identity must name a readable PKCS #12 file, and identity-password its password");
        } else {
            keyManagers = caFile == null ? loadJvmKeyManagers() : null;
        }
    }

    SslOptions createSslOptions(Duration handshakeTimeout) {
        SslOptions.Builder options = SslOptions.builder().jdkSslProvider().handshakeTimeout(handshakeTimeout);
        if (trustManagers != null) {
            options.trustManager(trustManagers);
        }
        if (keyManagers != null) {
            options.keyManager(keyManagers);
        }
        return options.build();
    }

    private static TrustManagerFactory loadTrustManagers(Path caFile) {
        try (InputStream input = Files.newInputStream(caFile)) {
            KeyStore trustStore = KeyStore.getInstance(KeyStore.getDefaultType());
            trustStore.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(input)) {
                trustStore.setCertificateEntry("authority" + trustStore.size(), certificate);
            }
            if (trustStore.size() == 0) {
                throw new CertificateException("the file contains no certificate");
            }
            TrustManagerFactory trustManagerFactory =
                    TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trustManagerFactory.init(trustStore);
            return trustManagerFactory;
        } catch (IOException | GeneralSecurityException e) {
            throw new ClusterStoreException("the option ca must name a readable PEM file of certificates: " + e);
        }
    }

    /** Netty uses the JVM's trust store by default, but not its key store. */
    private static @Nullable KeyManagerFactory loadJvmKeyManagers() {
        String file = System.getProperty("javax.net.ssl.keyStore", "");
        if (file.isEmpty() || !Files.isRegularFile(Path.of(file))) {
            return null;
        }
        return loadKeyManagers(
                new RedisUri.ClientKeyStore(Path.of(file), System.getProperty("javax.net.ssl.keyStorePassword", "")),
                System.getProperty("javax.net.ssl.keyStoreType", KeyStore.getDefaultType()),
                "requires TLS, but the key store in javax.net.ssl.keyStore cannot be loaded");
    }

    private static KeyManagerFactory loadKeyManagers(
            RedisUri.ClientKeyStore clientKeyStore, String type, String errorMessage) {
        char[] password = clientKeyStore.password().toCharArray();
        try (InputStream input = Files.newInputStream(clientKeyStore.file())) {
            KeyStore keyStore = KeyStore.getInstance(type);
            keyStore.load(input, password);
            KeyManagerFactory keyManagerFactory =
                    KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keyManagerFactory.init(keyStore, password);
            return keyManagerFactory;
        } catch (IOException | GeneralSecurityException e) {
            throw new ClusterStoreException(errorMessage + ": " + e);
        }
    }
}
