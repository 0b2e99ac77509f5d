package io.sluice.runtime.attribute;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads the attributes of calls to one method. Each {@code arg:} attribute is resolved on first use. */
public final class MethodAttributes {
    private static final String ARGUMENT_PREFIX = "arg:";

    private final Method method;
    private final AttributeReader attributeReader;
    private final Map<String, Optional<ArgumentAccessor>> accessors = new ConcurrentHashMap<>();

    public MethodAttributes(Method method, AttributeReader attributeReader) {
        this.method = method;
        this.attributeReader = attributeReader;
    }

    /** Returns the values of {@code attributeName}: from the arguments of {@code call}, or from the thread's context. */
    public List<String> readValues(String attributeName, MethodCall call) {
        if (!attributeName.startsWith(ARGUMENT_PREFIX)) {
            return attributeReader.readValues(attributeName, call);
        }
        Optional<ArgumentAccessor> cached = accessors.get(attributeName);
        Optional<ArgumentAccessor> accessor =
                cached != null ? cached : accessors.computeIfAbsent(attributeName, this::resolveAccessor);
        return accessor.isPresent() ? accessor.get().readValues(call.getArguments()) : List.of();
    }

    private Optional<ArgumentAccessor> resolveAccessor(String attributeName) {
        try {
            return Optional.of(ArgumentAccessor.of(method, attributeName.substring(ARGUMENT_PREFIX.length())));
        } catch (ArgumentAccessor.InvalidPathException _) {
            // The rule passed validation, so the path resolves against another method that the rule matches.
            return Optional.empty();
        }
    }

    /** A call that has arguments. */
    public interface MethodCall extends MultiValueCall {
        /** Returns the arguments. The runtime calls this only for a method that has parameters. */
        @Nullable
        Object[] getArguments();
    }
}
