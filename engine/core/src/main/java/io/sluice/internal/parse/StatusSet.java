package io.sluice.internal.parse;

import java.util.AbstractSet;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An immutable set of HTTP statuses, stored as a bit set. As boxed integers, {@code 4xx, 5xx} would take 5 kB. */
final class StatusSet extends AbstractSet<Integer> {
    private final BitSet statuses = new BitSet();

    /** The statuses from {@code first} to {@code last}, inclusive. */
    record Range(int first, int last) {}

    private StatusSet(List<Range> ranges) {
        ranges.forEach(range -> statuses.set(range.first(), range.last() + 1));
    }

    static Set<Integer> of(List<Range> ranges) {
        return ranges.isEmpty() ? Set.of() : new StatusSet(ranges);
    }

    @Override
    public boolean contains(@Nullable Object element) {
        return element instanceof Integer status && status >= 0 && statuses.get(status);
    }

    @Override
    public Iterator<Integer> iterator() {
        return statuses.stream().iterator();
    }

    @Override
    public int size() {
        return statuses.cardinality();
    }
}
