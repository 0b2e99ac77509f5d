package io.sluice.internal.parse;

import io.sluice.rule.ResourcePattern;

/**
 * One element of {@code sluice.aliases} or {@code sluice.resource-groups}.
 *
 * @param name the resource as rules refer to it
 * @param target the pattern that replaces {@code name}
 */
record Alias(ResourcePattern name, ResourcePattern target) {
    static Alias parse(ListTokenizer tokenizer) throws SyntaxException {
        ResourcePattern name = ResourcePatternParser.parse(tokenizer, "=,");
        if (!tokenizer.tryConsume('=')) {
            throw new SyntaxException(name.toString(), "is not an alias; expected <name in rules>=<resource>");
        }
        return new Alias(name, ResourcePatternParser.parse(tokenizer, ","));
    }

    /** Returns the canonical text. */
    @Override
    public String toString() {
        String nameText = ResourcePatternParser.format(name);
        if (nameText.contains("=")) {
            nameText = name.getExactName() instanceof String exactName
                    ? ListTokenizer.quote(exactName)
                    : ListTokenizer.quoteGlob(name.toString());
        }
        return nameText + "=" + ResourcePatternParser.format(target);
    }
}
