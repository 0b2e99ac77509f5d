package io.sluice.cdi.config;

import io.sluice.cdi.compat.PackagedProperties;
import io.sluice.internal.config.Profiles;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.config.ApplicationConfig;
import io.sluice.runtime.config.ConfigSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/**
 * Adapts one of MicroProfile's config sources to the runtime's port. Sluice polls the sources directly, because a
 * server's {@link Config} caches values and property names.
 */
public final class MicroProfileConfigAdapter implements ConfigSource {
    private final org.eclipse.microprofile.config.spi.ConfigSource delegate;
    private final PackagedProperties packagedProperties;
    private final String name;
    private final int ordinal;

    private MicroProfileConfigAdapter(
            org.eclipse.microprofile.config.spi.ConfigSource delegate, PackagedProperties packagedProperties) {
        this.delegate = delegate;
        this.packagedProperties = packagedProperties;
        name = String.valueOf(delegate.getName());
        ordinal = delegate.getOrdinal();
    }

    /**
     * Adapts all sources of {@code config}. The list of sources, the profiles and the expression setting are read once.
     *
     * @param classLoader the application's class loader
     */
    @SuppressWarnings("exports") // MicroProfile Config is an automatic module, which must not be required transitively.
    public static ApplicationConfig adapt(Config config, ClassLoader classLoader) {
        String profileList =
                config.getOptionalValue(Config.PROFILE, String.class).orElse("");
        List<String> profiles = Profiles.parse(profileList).activeProfiles();
        boolean expressionsEnabled = config.getOptionalValue(Config.PROPERTY_EXPRESSIONS_ENABLED, Boolean.class)
                .orElse(true);
        PackagedProperties packagedProperties = new PackagedProperties(classLoader, profiles);
        List<ConfigSource> sources = new ArrayList<>();
        for (var source : config.getConfigSources()) {
            sources.add(new MicroProfileConfigAdapter(source, packagedProperties));
        }
        return new ApplicationConfig(classLoader, sources, profiles, expressionsEnabled);
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public int getOrdinal() {
        return ordinal;
    }

    @Override
    public Set<String> getPropertyNames() {
        try {
            return Objects.requireNonNullElse(delegate.getPropertyNames(), Set.of());
        } catch (UnsupportedOperationException _) {
            return Set.of();
        }
    }

    @Override
    public @Nullable String getValue(String propertyName) {
        return delegate.getValue(propertyName);
    }

    @Override
    public ConfigEntry createEntry(String propertyName, String value, Consumer<ValidationError> errors) {
        return packagedProperties.correctEntry(new ConfigEntry(propertyName, value, name), errors);
    }
}
