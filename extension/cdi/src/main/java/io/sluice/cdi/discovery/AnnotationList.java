package io.sluice.cdi.discovery;

import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Annotations in order of precedence. They are looked up by type name, because their API may be absent. */
record AnnotationList(List<Annotation> annotations) {
    /** Returns {@code declared}, followed by the annotations of the stereotypes and interceptor bindings among them. */
    static AnnotationList of(Collection<Annotation> declared, BeanManager beanManager) {
        List<Annotation> annotations = new ArrayList<>(declared);
        for (int i = 0; i < annotations.size(); i++) {
            Class<? extends Annotation> type = annotations.get(i).annotationType();
            Set<Annotation> metaAnnotations = beanManager.isStereotype(type)
                    ? beanManager.getStereotypeDefinition(type)
                    : beanManager.isInterceptorBinding(type)
                            ? beanManager.getInterceptorBindingDefinition(type)
                            : Set.of();
            metaAnnotations.stream()
                    .filter(annotation -> !annotations.contains(annotation))
                    .forEach(annotations::add);
        }
        return new AnnotationList(annotations);
    }

    @Nullable
    Annotation findByName(String typeName) {
        return annotations.stream()
                .filter(annotation -> annotation.annotationType().getName().equals(typeName))
                .findFirst()
                .orElse(null);
    }

    boolean containsAny(Set<String> typeNames) {
        return typeNames.stream().anyMatch(typeName -> findByName(typeName) != null);
    }

    /** Returns these annotations, followed by those of the {@code enclosing} element. */
    AnnotationList concat(AnnotationList enclosing) {
        return new AnnotationList(Stream.concat(annotations.stream(), enclosing.annotations.stream())
                .toList());
    }
}
