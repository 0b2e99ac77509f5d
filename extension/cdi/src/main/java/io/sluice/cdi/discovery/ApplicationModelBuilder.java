package io.sluice.cdi.discovery;

import io.sluice.cdi.compat.CdiWorkarounds;
import io.sluice.cdi.compat.OptionalApi;
import io.sluice.cdi.platform.CdiBeanResolver;
import io.sluice.jaxrs.route.EndpointListing;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.attribute.ArgumentAccessor;
import io.sluice.runtime.attribute.AttributeReader;
import io.sluice.runtime.method.GuardedMethod;
import io.sluice.runtime.spi.BeanHandle;
import io.sluice.runtime.validation.ApplicationModel;
import io.sluice.runtime.validation.MethodModel;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Builds the {@link ApplicationModel} from the types that CDI discovered, and extends it on demand with the resource
 * classes that only a class-path scan finds. It is not thread-safe.
 */
public final class ApplicationModelBuilder {
    private final BeanManager beanManager;
    private final ResourceClassScanner scanner;
    private final Set<Class<?>> knownClasses = new HashSet<>();
    private boolean scanComplete;

    private final List<MethodModel> guardedMethods = new ArrayList<>();
    private final Set<String> endpoints = new HashSet<>();
    private final Set<String> unresolvedLocatorPaths = new HashSet<>();
    private final Set<String> beanNames = new HashSet<>();
    private final Set<String> resolverBeanNames = new HashSet<>();
    private final Set<String> declaredRoles;
    private final List<ValidationError> declarationErrors = new ArrayList<>();

    /** Collects what is known without a scan. {@code classLoader} is the application's. */
    public ApplicationModelBuilder(DiscoveredTypes discoveredTypes, CdiBeanResolver beans, ClassLoader classLoader) {
        beanManager = beans.getBeanManager();
        scanner = new ResourceClassScanner(classLoader);
        declaredRoles = Set.copyOf(discoveredTypes.getDeclaredRoles());
        for (GuardedType type : discoveredTypes.getGuardedTypes()) {
            if (type.kind() != GuardedMethod.Kind.REST_CLIENT) {
                knownClasses.add(type.type());
            }
            addMethods(type);
            declarationErrors.addAll(type.validate(beans));
        }
        knownClasses.addAll(discoveredTypes.getRootResources());
        addEndpoints(discoveredTypes.getRootResources());
        // A @Path interface may belong to a client, so it counts only if its implementations cannot be searched for.
        if (!scanner.isClassPathKnown()) {
            addEndpoints(discoveredTypes.getPathInterfaces());
        }
        beans.listBeans().forEach(bean -> addBeanName(bean.getName(), beans));
        discoveredTypes.getSyntheticBeanNames().forEach(name -> addBeanName(name, beans));
    }

    /** Returns the model of everything found so far. */
    public ApplicationModel build() {
        return new ApplicationModel(
                guardedMethods,
                endpoints,
                unresolvedLocatorPaths,
                beanNames,
                resolverBeanNames,
                declaredRoles,
                OptionalApi.REST.isPresent() || OptionalApi.SERVLET.isPresent(),
                declarationErrors);
    }

    /** Continues the class-path scan and returns the extended model, or empty if the scan was already complete. */
    public Optional<ApplicationModel> scanNext() {
        if (scanComplete || !OptionalApi.REST.isPresent()) {
            return Optional.empty();
        }
        List<Class<?>> roots = scanner.scanNextRoots();
        scanComplete = roots.isEmpty();
        // All subtypes that a locator may return are known only at the end, so every class is listed again then.
        addEndpoints(scanComplete ? knownClasses : roots);
        for (Class<?> root : roots) {
            if (knownClasses.add(root) && CdiWorkarounds.interceptsUnscopedResources()) {
                addMethods(GuardedType.read(beanManager.createAnnotatedType(root), beanManager));
            }
        }
        return Optional.of(build());
    }

    private void addMethods(GuardedType type) {
        for (GuardedMethod method : type.methods()) {
            guardedMethods.add(new MethodModel(
                    method.getResourceName(),
                    method.getDisplayName(),
                    method.kind() == GuardedMethod.Kind.EJB,
                    method.isAsynchronous(),
                    method.handlesRejections(),
                    method.supportsPool(),
                    path -> findArgumentPathError(method.method(), path)));
        }
    }

    private void addEndpoints(Collection<Class<?>> roots) {
        if (OptionalApi.REST.isPresent()) {
            EndpointListing listing =
                    EndpointListing.of(roots, scanner.isClassPathKnown() ? scanner::findImplementations : null);
            endpoints.addAll(listing.getEndpointNames());
            unresolvedLocatorPaths.addAll(listing.getUnresolvedPrefixes());
        }
    }

    private void addBeanName(@Nullable String name, CdiBeanResolver beans) {
        // An alternative may take the name, so the bean is resolved again.
        if (name != null && beans.findByName(name) instanceof BeanHandle bean) {
            beanNames.add(name);
            if (AttributeReader.isResolver(bean)) {
                resolverBeanNames.add(name);
            }
        }
    }

    private static @Nullable String findArgumentPathError(Method method, String path) {
        try {
            var _ = ArgumentAccessor.of(method, path);
            return null;
        } catch (ArgumentAccessor.InvalidPathException e) {
            return e.getMessage();
        }
    }
}
