package io.sluice.runtime.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Looks up the application beans that Sluice calls: attribute resolvers and fallback handlers. */
public interface BeanResolver {
    /** Returns the bean named {@code name}, or null if there is none or the name is ambiguous. */
    @Nullable
    BeanHandle findByName(String name);

    /** Returns the bean of {@code type}, preferring the default qualifier, or null unless exactly one matches. */
    @Nullable
    BeanHandle findByType(Class<?> type);

    /** Returns all beans of the application. */
    List<BeanHandle> listBeans();
}
