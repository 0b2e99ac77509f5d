package io.sluice.recipe;

import io.smallrye.config.source.zookeeper.ZooKeeperConfigSource;
import java.util.List;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.eclipse.microprofile.config.spi.ConfigSourceProvider;

public class ZooKeeperRules implements ConfigSourceProvider {
    @Override
    public Iterable<ConfigSource> getConfigSources(ClassLoader loader) {
        return List.of(new ZooKeeperConfigSource(
                System.getProperty("io.smallrye.configsource.zookeeper.url"),
                System.getProperty("io.smallrye.configsource.zookeeper.applicationId")));
    }
}
