package io.sluice.internal.parse;

import static io.sluice.internal.parse.ConfigKey.*;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.sluice.internal.match.CidrBlock;
import io.sluice.internal.match.CidrSet;
import io.sluice.rule.AddressSet;
import io.sluice.rule.Attribute;
import io.sluice.rule.GlobalConfig;
import io.sluice.rule.ResourcePattern;
import java.util.HashMap;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Validates the global properties in {@code section} and builds their model. */
record GlobalConfigFactory(ConfigSection section) {
    private static final Pattern URI_SYNTAX = Pattern.compile("[A-Za-z][\\w+.-]*+://\\S++");
    private static final Pattern NAMESPACE_SYNTAX = Pattern.compile("[\\w.:-]{1,128}");

    GlobalConfig createGlobalConfig() {
        return new GlobalConfig(
                section.getBoolean(ENABLED),
                section.getList(RESOURCES, ResourcePattern.class),
                section.getList(FILES, String.class),
                section.getDuration(REFRESH),
                section.getDuration(REQUEST_LEASE),
                getCallerAttribute(),
                createTrustedProxies(),
                createCluster(),
                new GlobalConfig.Console(
                        section.getValue(CONSOLE_TOKEN, String.class),
                        section.getValue(CONSOLE_ROLE, String.class),
                        section.getValue(CONSOLE_STORE, String.class)));
    }

    AliasResolver createAliasResolver() {
        var targetsByName = new HashMap<ResourcePattern, List<ResourcePattern>>();
        for (Alias alias : section.getList(ALIASES, Alias.class)) {
            if (targetsByName.put(alias.name(), List.of(alias.target())) != null) {
                section.reportError(
                        ALIASES, "lists " + Strings.quoteForMessage(alias.name().toString()) + " twice; remove one");
            }
        }
        // An alias takes precedence, so that it can replace a group of a file that is not to be edited.
        section.getList(RESOURCE_GROUPS, Alias.class).stream()
                .distinct()
                .collect(groupingBy(Alias::name, mapping(Alias::target, toList())))
                .forEach(targetsByName::putIfAbsent);
        return new AliasResolver(targetsByName);
    }

    private @Nullable Attribute getCallerAttribute() {
        Attribute attribute = section.getValue(CALLER, Attribute.class);
        if (attribute != null && attribute.kind() == Attribute.Kind.CALLER) {
            section.reportError(
                    CALLER, "cannot refer to itself; use an attribute such as principal or header:X-Service");
            return null;
        }
        return attribute;
    }

    private @Nullable AddressSet createTrustedProxies() {
        List<CidrBlock> blocks = section.getList(TRUSTED_PROXIES, CidrBlock.class);
        if (!blocks.isEmpty() && !section.getList(TRUSTED_PROXIES, String.class).isEmpty()) {
            section.reportError(TRUSTED_PROXIES, "lists both none and addresses; remove one or the other");
        }
        return section.isSet(TRUSTED_PROXIES) ? new CidrSet(blocks) : null;
    }

    private GlobalConfig.@Nullable Cluster createCluster() {
        String uri = section.getValue(CLUSTER_URI, String.class);
        String name = section.getValue(CLUSTER_NAME, String.class);
        if (uri != null && !URI_SYNTAX.matcher(uri).matches()) {
            section.reportError(CLUSTER_URI, "is not a URI; use a value such as " + CLUSTER_URI.getExample());
            uri = null;
        }
        if (name != null && !NAMESPACE_SYNTAX.matcher(name).matches()) {
            section.reportError(
                    CLUSTER_NAME,
                    Strings.quoteForMessage(name)
                            + " is not a namespace; expected 1 to 128 ASCII letters, digits, -, _, . and :");
            name = null;
        }
        if (section.isSet(CLUSTER_URI) && !section.isSet(CLUSTER_NAME)) {
            section.reportError(
                    CLUSTER_URI, "requires a namespace for this application; set " + CLUSTER_NAME.getName());
        }
        if (uri == null || name == null) {
            return null;
        }
        return new GlobalConfig.Cluster(
                uri,
                name,
                section.getDuration(CLUSTER_TIMEOUT),
                section.getInt(CLUSTER_NODES),
                section.getInt(CLUSTER_WEIGHT));
    }
}
