package io.sluice.internal.match;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An inverted index of conditions, which finds those that match a value without testing the others. Each literal, glob
 * and CIDR block has a bucket, which is created from the elements whose condition lists it. It is immutable.
 *
 * @param <B> the type of a bucket
 */
public final class ConditionIndex<B> {
    private final boolean ignoreCase;
    private final Map<String, B> bucketsByLiteral;
    private final Map<Glob, B> bucketsByGlob;
    private final Map<Prefix, B> bucketsByPrefix;
    private final @Nullable GlobIndex globIndex;

    // The distinct prefix lengths of the blocks. An address takes one lookup for each.
    private final int[] ipv4PrefixLengths;
    private final int[] ipv6PrefixLengths;

    private record Prefix(IpAddress firstAddress, int length) {}

    /**
     * Indexes {@code elements}.
     *
     * @param ignoreCase the {@link CompiledCondition#isIgnoreCase} of all their conditions
     * @param createBucket receives a non-empty subsequence of {@code elements}
     */
    public <E> ConditionIndex(
            List<E> elements,
            Function<E, CompiledCondition> getCondition,
            boolean ignoreCase,
            Function<List<E>, B> createBucket) {
        this.ignoreCase = ignoreCase;
        Map<String, List<E>> literals = new HashMap<>();
        Map<Glob, List<E>> globs = new HashMap<>();
        Map<Prefix, List<E>> prefixes = new HashMap<>();
        for (E element : elements) {
            getCondition
                    .apply(element)
                    .forEachValue(
                            literal -> addElement(literals, literal, element),
                            glob -> addElement(globs, glob, element),
                            block -> addElement(
                                    prefixes, new Prefix(block.firstAddress(), block.prefixLength()), element));
        }
        bucketsByLiteral = createBuckets(literals, createBucket);
        bucketsByGlob = createBuckets(globs, createBucket);
        bucketsByPrefix = createBuckets(prefixes, createBucket);
        globIndex = globs.isEmpty() ? null : new GlobIndex(List.copyOf(globs.keySet()));
        ipv4PrefixLengths = findPrefixLengths(true);
        ipv6PrefixLengths = findPrefixLengths(false);
    }

    /** Passes the bucket of each literal, glob and block that matches {@code value} to {@code action}, at least once. */
    public void forEachMatch(String value, Consumer<B> action) {
        String normalized = CompiledCondition.normalizeCase(value, ignoreCase);
        B bucket = bucketsByLiteral.get(normalized);
        if (bucket != null) {
            action.accept(bucket);
        }
        if (globIndex != null) {
            globIndex.forEachMatch(normalized, glob -> action.accept(Objects.requireNonNull(bucketsByGlob.get(glob))));
        }
        if (!bucketsByPrefix.isEmpty() && IpAddressParser.parse(value) instanceof IpAddress address) {
            if (address.representsIpv4()) {
                forEachBlock(address.toIpv4(), ipv4PrefixLengths, action);
            }
            if (!address.isIpv4()) {
                forEachBlock(address, ipv6PrefixLengths, action);
            }
        }
    }

    private void forEachBlock(IpAddress address, int[] prefixLengths, Consumer<B> action) {
        for (int length : prefixLengths) {
            B bucket = bucketsByPrefix.get(new Prefix(address.clearHostBits(length), length));
            if (bucket != null) {
                action.accept(bucket);
            }
        }
    }

    private int[] findPrefixLengths(boolean ipv4) {
        return bucketsByPrefix.keySet().stream()
                .filter(prefix -> prefix.firstAddress().isIpv4() == ipv4)
                .mapToInt(Prefix::length)
                .distinct()
                .toArray();
    }

    /** Adds {@code element} once, even if its condition repeats a value. */
    private static <K, E> void addElement(Map<K, List<E>> elementsByKey, K key, E element) {
        List<E> elements = elementsByKey.computeIfAbsent(key, _ -> new ArrayList<>(1));
        if (elements.isEmpty() || !elements.getLast().equals(element)) {
            elements.add(element);
        }
    }

    private static <K, E, B> Map<K, B> createBuckets(Map<K, List<E>> elementsByKey, Function<List<E>, B> createBucket) {
        Map<K, B> buckets = HashMap.newHashMap(elementsByKey.size());
        elementsByKey.forEach((key, elements) -> buckets.put(key, createBucket.apply(elements)));
        return buckets;
    }
}
