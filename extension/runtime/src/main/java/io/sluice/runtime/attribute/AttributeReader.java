package io.sluice.runtime.attribute;

import io.sluice.Call;
import io.sluice.Sluice;
import io.sluice.rule.Attribute;
import io.sluice.runtime.config.RulesCache;
import io.sluice.runtime.context.CallContext;
import io.sluice.runtime.context.ContextHolder;
import io.sluice.runtime.context.RequestView;
import io.sluice.runtime.spi.BeanHandle;
import io.sluice.runtime.spi.BeanResolver;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.security.Principal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads attributes from the current thread's {@link CallContext}. Each attribute name is parsed on first use. */
public final class AttributeReader {
    private interface Extractor {
        List<String> extractValues(CallContext context, Call call);
    }

    private final Sluice sluice;
    private final ContextHolder contextHolder;
    private final BeanResolver beanResolver;
    private final RulesCache<RequiredAttributes> requiredAttributes;
    private final Map<String, Extractor> extractors = new ConcurrentHashMap<>();
    private final AtomicBoolean missingPeerLogged = new AtomicBoolean();

    public AttributeReader(
            Sluice sluice, ContextHolder contextHolder, BeanResolver beanResolver, Collection<String> declaredRoles) {
        this.sluice = sluice;
        this.contextHolder = contextHolder;
        this.beanResolver = beanResolver;
        requiredAttributes = new RulesCache<>(sluice, rules -> RequiredAttributes.of(rules, declaredRoles));
    }

    /** Returns whether a {@code bean:} attribute can name {@code bean}: a {@code Supplier} or a function of the call. */
    public static boolean isResolver(BeanHandle bean) {
        return bean.getTypes().stream().anyMatch(AttributeReader::isResolverType);
    }

    /**
     * Returns whether the attribute of {@code reference} must be read after authentication. A self-contained function
     * of the call need not, because {@link RequestView} detects when it reads the identity. Any other resolver could
     * read the identity undetected.
     */
    public boolean requiresAuthentication(AttributeReference reference) {
        if (!reference.hasKind(Attribute.Kind.BEAN)) {
            return reference.hasKind(Attribute.Kind.PRINCIPAL) || reference.hasKind(Attribute.Kind.ROLE);
        }
        BeanHandle bean = beanResolver.findByName(reference.attribute().getSelector());
        return bean == null
                || !Function.class.isAssignableFrom(bean.getBeanClass())
                || Supplier.class.isAssignableFrom(bean.getBeanClass())
                || !bean.isSelfContained();
    }

    /** Returns the attributes that the active rules can read. */
    public RequiredAttributes getRequiredAttributes() {
        return requiredAttributes.get();
    }

    /** Returns a copy of the current thread's context that another thread can use, also after the request ends. */
    public CallContext copyContext() {
        CallContext context = contextHolder.getContext();
        if (context.request() == null) {
            return context;
        }
        Map<String, List<String>> copiedValues = new HashMap<>();
        for (String attributeName : requiredAttributes.get().requestAttributes()) {
            copiedValues.put(
                    attributeName, List.copyOf(getExtractor(attributeName).extractValues(context, Call.EMPTY)));
        }
        return new CallContext(context.exchange(), null, copiedValues, context.via());
    }

    /** Returns the values of {@code attributeName}. A {@code bean:} resolver receives {@code call} as its argument. */
    List<String> readValues(String attributeName, Call call) {
        return getExtractor(attributeName).extractValues(contextHolder.getContext(), call);
    }

    private Extractor getExtractor(String attributeName) {
        Extractor cached = extractors.get(attributeName);
        return cached != null ? cached : extractors.computeIfAbsent(attributeName, this::createExtractor);
    }

    private Extractor createExtractor(String name) {
        String prefix = name.substring(0, name.contains(":") ? name.indexOf(':') : name.length());
        Attribute attribute = new Attribute(Attribute.Kind.valueOf(prefix.toUpperCase(Locale.ROOT)), name);
        String selector = attribute.getSelector();
        return switch (attribute.kind()) {
            case RESOURCE, ARG -> (_, _) -> List.of();
            case VIA -> (context, _) -> context.via();
            case BEAN -> createBeanExtractor(selector);
            case CALLER -> this::readCaller;
            case IP -> createRequestExtractor(name, this::readClientAddress);
            case PRINCIPAL -> createRequestExtractor(name, AttributeReader::readPrincipalName);
            case ROLE -> createRequestExtractor(name, this::readRoles);
            case HEADER -> createRequestExtractor(name, request -> request.getHeaderValues(selector));
            case QUERY -> createRequestExtractor(name, request -> request.getQueryValues(selector));
            case PATH -> createRequestExtractor(name, request -> AttributeValues.of(request.getPathVariable(selector)));
            case COOKIE ->
                createRequestExtractor(name, request -> AttributeValues.of(request.getCookieValue(selector)));
        };
    }

    private static Extractor createRequestExtractor(String name, Function<RequestView, List<String>> reader) {
        return (context, _) -> context.request() != null
                ? reader.apply(context.request())
                : context.copiedValues().getOrDefault(name, List.of());
    }

    @SuppressWarnings("unchecked") // isResolver has checked the type arguments.
    private Extractor createBeanExtractor(String beanName) {
        BeanHandle bean = beanResolver.findByName(beanName);
        if (bean == null || !isResolver(bean)) {
            throw new IllegalArgumentException("The attribute bean:" + beanName
                    + " needs a bean of that name that implements Supplier<String> or Function<Call, String>");
        }
        return (context, call) -> {
            Object resolver = bean.getReference();
            try {
                return AttributeValues.of(
                        resolver instanceof Supplier<?> supplier
                                ? supplier.get()
                                : ((Function<Call, ?>) resolver).apply(call));
            } finally {
                // Discards the result or exception of a resolver that caught AuthenticationPendingSignal.
                if (context.request() != null) {
                    context.request().checkNoWithheldAccess();
                }
            }
        };
    }

    /** If {@code sluice.caller} is set, this returns no value, and the engine then reads the attribute that it names. */
    private List<String> readCaller(CallContext context, Call call) {
        return sluice.rules().getGlobalConfig().callerAttribute() == null
                ? getExtractor("principal").extractValues(context, call)
                : List.of();
    }

    private List<String> readClientAddress(RequestView request) {
        String address = ClientAddressResolver.resolveAddress(
                request, sluice.rules().getGlobalConfig().trustedProxies());
        if (address == null && !missingPeerLogged.getAndSet(true)) {
            System.getLogger("io.sluice")
                    .log(
                            System.Logger.Level.ERROR,
                            "A rule reads the attribute ip, but JAX-RS has no peer address without a servlet container,"
                                    + " so all clients share one key. Set the request property "
                                    + RequestView.PEER_PROPERTY + " to the peer address in a @PreMatching filter.");
        }
        return AttributeValues.of(address);
    }

    private List<String> readRoles(RequestView request) {
        return requiredAttributes.get().roles().stream()
                .filter(request::hasRole)
                .toList();
    }

    private static List<String> readPrincipalName(RequestView request) {
        Principal principal = request.getPrincipal();
        return principal == null ? List.of() : AttributeValues.of(principal.getName());
    }

    private static boolean isResolverType(Type type) {
        return type instanceof ParameterizedType generic
                && (generic.getRawType().equals(Supplier.class)
                        || (generic.getRawType().equals(Function.class)
                                && generic.getActualTypeArguments()[0].equals(Call.class)));
    }
}
