package io.sluice.runtime.attribute;

import io.sluice.rule.Attribute;
import io.sluice.rule.Condition;
import io.sluice.rule.GlobalConfig;
import io.sluice.rule.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One occurrence of an attribute in a rule.
 *
 * @param property the rule property that names the attribute, such as {@code per}
 * @param attribute never {@code caller}, which is replaced by the attribute that it is an alias of
 * @param condition the condition that tests the attribute; null for {@code per} and {@code cost}
 */
public record AttributeReference(
        String property, Attribute attribute, @Nullable Condition condition) {
    private static final Attribute PRINCIPAL = new Attribute(Attribute.Kind.PRINCIPAL, "principal");

    /** Returns all attribute references of {@code rule}. */
    public static List<AttributeReference> findAll(Rule rule, GlobalConfig globalConfig) {
        Attribute callerAttribute = Objects.requireNonNullElse(globalConfig.callerAttribute(), PRINCIPAL);
        List<AttributeReference> references = new ArrayList<>();
        if (rule.keying() != null) {
            rule.keying()
                    .attributes()
                    .forEach(attribute -> references.add(new AttributeReference("per", attribute, null)));
        }
        if (rule.rateConfig() != null && rule.rateConfig().costAttribute() != null) {
            references.add(new AttributeReference("cost", rule.rateConfig().costAttribute(), null));
        }
        addConditions(references, "when", rule.conditions().when());
        addConditions(references, "unless", rule.conditions().unless());
        addConditions(references, "allow", rule.conditions().allow());
        addConditions(references, "deny", rule.conditions().deny());
        references.replaceAll(reference -> reference.hasKind(Attribute.Kind.CALLER)
                ? new AttributeReference(reference.property, callerAttribute, reference.condition)
                : reference);
        return references;
    }

    public boolean hasKind(Attribute.Kind kind) {
        return attribute.kind() == kind;
    }

    /** Returns whether the attribute has a value only within an HTTP request. */
    public boolean requiresRequest() {
        return switch (attribute.kind()) {
            case IP, PRINCIPAL, ROLE, HEADER, QUERY, PATH, COOKIE -> true;
            case RESOURCE, CALLER, VIA, ARG, BEAN -> false;
        };
    }

    private static void addConditions(
            List<AttributeReference> references, String property, List<Condition> conditions) {
        conditions.forEach(
                condition -> references.add(new AttributeReference(property, condition.getAttribute(), condition)));
    }
}
