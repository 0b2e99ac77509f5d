package io.sluice.sentinel;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Derives rule ids such as {@code flow-orders} from the id parts of drafts. A rule therefore keeps its id, and its
 * limiter state, when its threshold changes or its file is reordered.
 */
final class RuleIdGenerator {
    private static final int MAX_SLUG_LENGTH = 80;
    private static final Pattern NON_ALPHANUMERIC = Pattern.compile("[^a-z0-9]++");
    private static final Pattern ASCII = Pattern.compile("\\p{ASCII}*+");

    private RuleIdGenerator() {}

    /**
     * Returns {@code drafts} by new ids that do not conflict with {@code existingIds}. Drafts with different id parts
     * and the same slug get a hash suffix; any remaining conflict gets a sequence number.
     */
    static Map<String, RuleDraft> assignIds(List<RuleDraft> drafts, Collection<String> existingIds) {
        Set<String> usedIds = new HashSet<>(
                existingIds.stream().map(RuleIdGenerator::normalizeId).toList());
        Map<String, Set<List<String>>> idPartsBySlug = drafts.stream()
                .map(RuleDraft::getIdParts)
                .collect(groupingBy(idParts -> normalizeId(createSlug(idParts)), toSet()));
        var conflictCounts = new HashMap<String, Integer>();
        var draftsById = new LinkedHashMap<String, RuleDraft>();
        for (RuleDraft draft : drafts) {
            String slug = createSlug(draft.getIdParts());
            if (idPartsBySlug.getOrDefault(normalizeId(slug), Set.of()).size() > 1) {
                slug = appendHash(slug, draft.getIdParts());
            }
            String id = slug;
            while (!usedIds.add(normalizeId(id))) {
                id = slug + "-" + (1 + conflictCounts.merge(slug, 1, Integer::sum));
            }
            draftsById.put(id, draft);
        }
        return draftsById;
    }

    /** Joins the alphanumeric words with hyphens, and appends a hash if that loses non-ASCII text or is truncated. */
    private static String createSlug(List<String> idParts) {
        String text = String.join(" ", idParts);
        String slug = String.join("-", NON_ALPHANUMERIC.split(text.toLowerCase(Locale.ROOT)));
        return slug.length() <= MAX_SLUG_LENGTH && ASCII.matcher(text).matches()
                ? slug
                : appendHash(slug.substring(0, Math.min(slug.length(), MAX_SLUG_LENGTH)), idParts);
    }

    private static String appendHash(String slug, List<String> idParts) {
        return slug + "-" + HexFormat.of().toHexDigits(idParts.hashCode());
    }

    /** The parser rejects two ids that are equal in this form. */
    private static String normalizeId(String id) {
        return NON_ALPHANUMERIC.matcher(id.toLowerCase(Locale.ROOT)).replaceAll("");
    }
}
