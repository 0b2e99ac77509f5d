package io.sluice.internal.parse;

import static io.sluice.internal.parse.ValueType.ofChoices;
import static io.sluice.internal.parse.ValueType.ofInteger;
import static io.sluice.internal.parse.ValueType.ofKind;
import static io.sluice.internal.parse.ValueType.ofPositive;
import static java.util.stream.Collectors.toUnmodifiableMap;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.sluice.rule.Rate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The table of configuration properties, which drives the parser, the configuration reference and the console's editor.
 * Each row is a name, a value type, a default, an example and a description.
 */
@SuppressWarnings("ImmutableEnumChecker") // ValueType is deeply immutable.
public enum ConfigKey {
    RESOURCE(
            "resource",
            ofKind(ValueKind.RESOURCES),
            "",
            "POST /orders",
            "Resources that the rule applies to; defaults to the rule id"),

    RATE("rate", ofKind(ValueKind.RATES), "", "100/s", "Maximum number of calls per period"),
    ALGORITHM(
            "algorithm",
            ofChoices("sliding-window", "token-bucket", "leaky-bucket", "fixed-window"),
            "sliding-window",
            "leaky-bucket",
            "Rate limiting algorithm; setting burst selects token-bucket"),
    BURST(
            "burst",
            ofInteger(1, Rate.MAX_COUNT),
            "",
            "200",
            "Capacity of the token bucket; defaults to the rate's count"),
    WARM_UP(
            "warm-up",
            ofKind(ValueKind.DURATION),
            "0s",
            "60s",
            "Time to ramp up from a third of the rate to the full rate"),

    CONCURRENCY(
            "concurrency",
            ofInteger(0, Integer.MAX_VALUE).withKeyword("auto"),
            "",
            "50",
            "Maximum number of calls in flight; auto adapts the limit"),
    MIN_CONCURRENCY("min-concurrency", ofInteger(1, Integer.MAX_VALUE), "1", "4", "Lower bound of concurrency=auto"),
    MAX_CONCURRENCY("max-concurrency", ofInteger(1, Integer.MAX_VALUE), "", "200", "Upper bound of concurrency=auto"),
    MAX_WAIT(
            "max-wait",
            ofKind(ValueKind.DURATION).withKeyword("forever"),
            "0s",
            "100ms",
            "Maximum time in the first-in, first-out wait queue"),
    MAX_WAITING(
            "max-waiting",
            ofInteger(0, 1_000_000_000),
            "16",
            "100",
            "Capacity of the wait queue and of a pool's queue; with max-wait=forever, the wait queue is unbounded by default"),

    BREAKER_ERROR_RATIO(
            "breaker.error-ratio",
            ofPositive(ValueKind.RATIO),
            "",
            "50%",
            "Ratio of failed calls at which the circuit breaker opens"),
    BREAKER_ERROR_COUNT(
            "breaker.error-count",
            ofInteger(1, Integer.MAX_VALUE),
            "",
            "5",
            "Number of failed calls at which the circuit breaker opens"),
    BREAKER_SLOW_RATIO(
            "breaker.slow-ratio",
            ofPositive(ValueKind.RATIO),
            "",
            "80%",
            "Ratio of slow calls at which the circuit breaker opens"),
    BREAKER_SLOW_AFTER(
            "breaker.slow-after",
            ofPositive(ValueKind.DURATION),
            "",
            "500ms",
            "Duration after which a call is slow, even if it is still in flight"),
    BREAKER_WINDOW(
            "breaker.window",
            ofPositive(ValueKind.DURATION),
            "10s",
            "30s",
            "Length of the sliding window of recorded calls"),
    BREAKER_MIN_CALLS(
            "breaker.min-calls",
            ofInteger(1, Integer.MAX_VALUE),
            "10",
            "20",
            "Minimum number of calls in the window before the circuit breaker can open; applies to error-count only if set"),
    BREAKER_OPEN_FOR(
            "breaker.open-for",
            ofPositive(ValueKind.DURATION),
            "10s",
            "30s",
            "Time in the open state before the half-open state"),
    BREAKER_PROBES(
            "breaker.probes",
            ofInteger(1, 10_000),
            "1",
            "3",
            "Number of successful probe calls that close the circuit breaker"),

    TIMEOUT("timeout", ofPositive(ValueKind.DURATION), "", "2s", "Time after which a call to a bean method fails"),
    POOL("pool", ofInteger(1, 10_000), "", "8", "Size of a dedicated thread pool that runs a bean method"),

    PER(
            "per",
            ofKind(ValueKind.ATTRIBUTES),
            "",
            "principal",
            "Attributes that form the key; each key has its own limiter state and circuit breaker"),
    IGNORE_CASE("ignore-case", ValueType.BOOLEAN, "false", "true", "Whether keys and conditions ignore case"),
    MAX_KEYS(
            "max-keys",
            ofInteger(1, 1_000_000_000),
            "",
            "5000",
            "Maximum number of tracked keys; without it, the keys of all rules may take an eighth of the maximum heap"),
    BAN("ban", ofKind(ValueKind.DURATION), "0s", "10min", "Time for which a key is rejected after it exceeds the rate"),
    COST(
            "cost",
            ofKind(ValueKind.ATTRIBUTE),
            "",
            "arg:0.size",
            "Attribute that gives the amount of the rate that a call consumes; at least 1"),
    COUNTS(
            "counts",
            ofChoices("all", "failures"),
            "all",
            "failures",
            "Calls that count against the rate; the others are refunded"),
    FAILURE_STATUS(
            "failure-status",
            ofKind(ValueKind.STATUSES),
            "",
            "429, 5xx",
            "HTTP statuses that this rule counts as failures"),

    WHEN(
            "when",
            ofKind(ValueKind.CONDITIONS),
            "",
            "header:Plan is free",
            "The rule applies only if all of these conditions match"),
    UNLESS(
            "unless",
            ofKind(ValueKind.CONDITIONS),
            "",
            "role is admin",
            "The rule does not apply if any of these conditions matches"),
    ALLOW(
            "allow",
            ofKind(ValueKind.CONDITIONS),
            "",
            "ip is 10.0.0.0/8",
            "Denies a call that matches none of these conditions"),
    DENY(
            "deny",
            ofKind(ValueKind.CONDITIONS),
            "",
            "header:User-Agent is *bot*",
            "Denies a call that matches any of these conditions"),
    YIELD_TO(
            "yield-to",
            ofKind(ValueKind.RESOURCES),
            "",
            "checkout",
            "Rejects calls while the traffic of that resource is at or above this rule's rate or concurrency"),
    REFUSE(
            "refuse",
            ofKind(ValueKind.RATIO),
            "0%",
            "100%",
            "Ratio of calls, or of keys with per, to reject regardless of load"),

    MAX_CPU("max-cpu", ofPositive(ValueKind.RATIO), "", "80%", "Sheds load to hold CPU usage at this threshold"),
    MAX_LOAD(
            "max-load",
            ofPositive(ValueKind.DECIMAL),
            "",
            "4",
            "Sheds load to hold the load average at this threshold"),
    MAX_LATENCY(
            "max-latency", ofPositive(ValueKind.DURATION), "", "200ms", "Sheds load to hold latency at this threshold"),
    PRIORITY(
            "priority",
            ofChoices("critical", "high", "normal", "low"),
            "normal",
            "critical",
            "Priority of the matched calls; a call gets the highest that matches, and the lowest is shed first"),

    RESPONSE_STATUS("response.status", ofInteger(200, 599), "", "200", "HTTP status of a rejection"),
    RESPONSE_TYPE("response.type", ofKind(ValueKind.MEDIA_TYPE), "", "application/json", "Media type of response.body"),
    RESPONSE_BODY(
            "response.body",
            ofKind(ValueKind.TEXT),
            "",
            "[]",
            "Static HTTP body that replaces the default body of a rejection"),
    RESPONSE_QUOTA_HEADERS(
            "response.quota-headers",
            ValueType.BOOLEAN,
            "false",
            "true",
            "Whether every HTTP response has the RateLimit headers"),

    SCOPE(
            "scope",
            ofChoices("node", "cluster", "split"),
            "node",
            "cluster",
            "Whether the limit applies to each node, is shared through the cluster store, or is split among the live nodes"),
    ON_OUTAGE(
            "on-outage",
            ofChoices("split", "refuse", "admit"),
            "",
            "split",
            "Policy of a scope=cluster rule while the cluster store is unavailable"),
    MODE(
            "mode",
            ofChoices("enforce", "shadow", "disabled"),
            "enforce",
            "shadow",
            "In shadow mode, the rule counts the calls that it would reject and rejects none"),

    ENABLED("sluice.enabled", ValueType.BOOLEAN, "true", "false", "Set to false to disable Sluice entirely"),
    RESOURCES(
            "sluice.resources",
            ofKind(ValueKind.RESOURCES),
            "",
            "room-*",
            "Resources that the application guards through Sluice.guard"),
    ALIASES(
            "sluice.aliases",
            ofKind(ValueKind.ALIASES),
            "",
            "stock=Stock.reserve",
            "Resource names to replace in resource, yield-to and conditions"),
    RESOURCE_GROUPS(
            "sluice.resource-groups",
            ofKind(ValueKind.ALIASES),
            "",
            "shop=/orders/**, shop=/cart",
            "Like sluice.aliases, but a name that is listed several times stands for all of its targets"),
    FILES(
            "sluice.files",
            ofKind(ValueKind.STRINGS),
            "",
            "rules/flow.json",
            "Paths or class-path names of additional rule files, which are reloaded on change"),
    REFRESH(
            "sluice.refresh",
            ofPositive(ValueKind.DURATION),
            "2s",
            "10s",
            "Polling interval for config sources and rule files"),
    REQUEST_LEASE(
            "sluice.request-lease",
            ofPositive(ValueKind.DURATION),
            "5min",
            "1h",
            "Time that a suspended request or an event stream may send nothing before its concurrency slot is released"),
    CALLER(
            "sluice.caller",
            ofKind(ValueKind.ATTRIBUTE),
            "",
            "header:X-Service",
            "Attribute that supplies the value of caller; defaults to principal"),
    TRUSTED_PROXIES(
            "sluice.trusted-proxies",
            ofKind(ValueKind.ADDRESSES).withKeyword("none"),
            "",
            "10.0.0.0/8",
            "Proxies whose X-Forwarded-For header is trusted; required if a rule uses ip"),
    CLUSTER_URI(
            "sluice.cluster.uri",
            ofKind(ValueKind.TEXT),
            "",
            "redis://localhost:6379",
            "URI of the cluster store, which is Redis or Valkey"),
    CLUSTER_NAME(
            "sluice.cluster.name",
            ofKind(ValueKind.TEXT),
            "",
            "shop",
            "Namespace in the cluster store; required with sluice.cluster.uri"),
    CLUSTER_TIMEOUT(
            "sluice.cluster.timeout",
            ofPositive(ValueKind.DURATION),
            "250ms",
            "100ms",
            "Timeout of a request to the cluster store"),
    CLUSTER_NODES(
            "sluice.cluster.nodes",
            ofInteger(1, 100_000),
            "",
            "4",
            "Node count to assume until the cluster store first responds; required by split"),
    CLUSTER_WEIGHT(
            "sluice.cluster.weight", ofInteger(1, 1_000_000), "1", "2", "Weight of this node when a limit is split"),
    CONSOLE_TOKEN(
            "sluice.console.token",
            ValueType.ofText(16),
            "",
            "",
            "Bearer token that grants access to the console; at least 16 characters"),
    CONSOLE_ROLE(
            "sluice.console.role", ofKind(ValueKind.TEXT), "", "operator", "Role that grants access to the console"),
    CONSOLE_STORE(
            "sluice.console.store",
            ofKind(ValueKind.TEXT),
            "",
            "edits.properties",
            "File of the edit repository, which persists console edits");

    /** The prefix of every property name. */
    public static final String PREFIX = "sluice.";

    /** The prefix of every rule property name. The rule id follows it. */
    public static final String RULE_PREFIX = "sluice.rule.";

    /** The names of the properties for which {@link #isSecret()} is true. */
    static final Set<String> SECRET_NAMES = Arrays.stream(values())
            .filter(ConfigKey::isSecret)
            .map(ConfigKey::getName)
            .collect(toUnmodifiableSet());

    private static final Map<String, ConfigKey> BY_NAME =
            Arrays.stream(values()).collect(toUnmodifiableMap(ConfigKey::getName, configKey -> configKey));

    private final String propertyName;
    private final ValueType valueType;
    private final String defaultValue;
    private final String example;
    private final String description;

    ConfigKey(String propertyName, ValueType valueType, String defaultValue, String example, String description) {
        this.propertyName = propertyName;
        this.valueType = valueType;
        this.defaultValue = defaultValue;
        this.example = example;
        this.description = description;
    }

    /** Returns the constant whose {@link #getName()} is {@code name}, or null. */
    public static @Nullable ConfigKey findByName(String name) {
        return BY_NAME.get(name);
    }

    /** Returns the name of a rule property without its prefix and rule id, or the full name of a global property. */
    public String getName() {
        return propertyName;
    }

    /** Returns the full name of this property in the rule {@code ruleId}. A global property ignores {@code ruleId}. */
    public String getFullName(String ruleId) {
        return isGlobal() ? propertyName : RULE_PREFIX + ruleId + "." + propertyName;
    }

    /** Returns whether this property belongs to no rule. */
    public boolean isGlobal() {
        return propertyName.startsWith(PREFIX);
    }

    /** Returns whether the value must not appear in messages, logs or the console. */
    public boolean isSecret() {
        return this == CLUSTER_URI || this == CONSOLE_TOKEN;
    }

    /** Returns the heading of this property. Each case starts a group, which extends to the next case in the table. */
    @SuppressWarnings("EnumOrdinal")
    public String getGroup() {
        return switch (this) {
            case RESOURCE -> "Resource";
            case RATE -> "Rate";
            case CONCURRENCY -> "Concurrency and waiting";
            case BREAKER_ERROR_RATIO -> "Circuit breaker";
            case TIMEOUT -> "Isolation";
            case PER -> "Keys and costs";
            case WHEN -> "Conditions and switches";
            case MAX_CPU -> "Overload";
            case RESPONSE_STATUS -> "HTTP response";
            case SCOPE -> "Scope and mode";
            case ENABLED -> "Global properties";
            default -> values()[ordinal() - 1].getGroup();
        };
    }

    /** Returns the syntax of the value. */
    public ValueKind getKind() {
        return valueType.kind();
    }

    /** Returns the keywords: every value of a {@link ValueKind#CHOICE}, otherwise special values such as {@code auto}. */
    public List<String> getChoices() {
        return valueType.keywords();
    }

    /** Returns the value that applies if the property is unset; empty if there is none. */
    public String getDefaultValue() {
        return defaultValue;
    }

    /** Returns a valid value; empty for {@link #CONSOLE_TOKEN}, so that there is no published token to copy. */
    public String getExample() {
        return example;
    }

    /** Returns one line of plain text without a final period. */
    public String getDescription() {
        return description;
    }

    ValueType getValueType() {
        return valueType;
    }
}
