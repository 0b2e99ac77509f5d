package io.sluice.runtime.attribute;

import io.sluice.Rules;
import io.sluice.rule.Attribute;
import io.sluice.rule.Rule;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The attributes that a rule set can read from the context of a call.
 *
 * @param readsVia whether any rule reads {@code via}
 * @param requestAttributes the names of the attributes that come from an HTTP request
 * @param roles the roles to test a user for, sorted by name; no Jakarta API lists the roles of a user
 */
public record RequiredAttributes(boolean readsVia, List<String> requestAttributes, List<String> roles) {
    public static RequiredAttributes of(Rules rules, Collection<String> declaredRoles) {
        List<AttributeReference> references = rules.getAll().stream()
                .filter(rule -> rule.mode() != Rule.Mode.DISABLED)
                .flatMap(rule -> AttributeReference.findAll(rule, rules.getGlobalConfig()).stream())
                .toList();
        Set<String> roles = new TreeSet<>(declaredRoles);
        for (AttributeReference reference : references) {
            if (reference.hasKind(Attribute.Kind.ROLE) && reference.condition() != null) {
                roles.addAll(reference.condition().getLiterals());
            }
        }
        return new RequiredAttributes(
                references.stream().anyMatch(reference -> reference.hasKind(Attribute.Kind.VIA)),
                references.stream()
                        .filter(AttributeReference::requiresRequest)
                        .map(reference -> reference.attribute().name())
                        .distinct()
                        .toList(),
                List.copyOf(roles));
    }
}
