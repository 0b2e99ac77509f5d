package io.sluice.jaxrs;

import io.sluice.Reason;
import io.sluice.RejectedException;
import io.sluice.Rejection;
import io.sluice.Rules;
import io.sluice.rule.Rule;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.config.RulesCache;
import io.sluice.runtime.context.ContextHolder;
import io.sluice.runtime.outcome.OutboundRejection;
import jakarta.annotation.Priority;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Maps rejections to HTTP responses. Its priority value is high, so that an application's own mapper replaces it. */
@Priority(1_000_000)
public final class RejectionMapper implements ExceptionMapper<RejectedException> {
    private record TemplateKey(String ruleId, Reason reason, boolean outbound) {}

    /** The templates that were created under one rule set. */
    private record Templates(Rules rules, Map<TemplateKey, RejectionResponse> byKey) {}

    private final ContextHolder contextHolder;
    private final RulesCache<Templates> templates;

    /** Whether JAX-RS has ever selected this mapper, which shows that the application has none of its own. */
    private volatile boolean selected;

    RejectionMapper(SluiceRuntime runtime) {
        contextHolder = runtime.contextHolder();
        templates = new RulesCache<>(runtime.sluice(), rules -> new Templates(rules, new ConcurrentHashMap<>()));
    }

    @Override
    public Response toResponse(RejectedException exception) {
        selected = true;
        contextHolder.setMappedException(exception);
        Rejection rejection = exception.rejection();
        return getTemplate(rejection, exception instanceof OutboundRejection).buildResponse(rejection.retryAfter());
    }

    /**
     * Ends {@code request} with {@code rejection}. It throws, for the application's mapper, only while the application
     * may have one: exception mapping is slow in JAX-RS implementations.
     */
    void abortRequest(ContainerRequestContext request, Rejection rejection) {
        RejectionResponse template = getTemplate(rejection, false);
        if (!selected && !template.isStatic()) {
            throw new RejectedException(rejection);
        }
        request.abortWith(template.buildResponse(rejection.retryAfter()));
    }

    private RejectionResponse getTemplate(Rejection rejection, boolean outbound) {
        Templates current = templates.get();
        var key = new TemplateKey(rejection.rule(), rejection.reason(), outbound);
        RejectionResponse template = current.byKey().get(key);
        if (template == null) {
            Rule rule = current.rules().findRule(rejection.rule());
            template = RejectionResponse.of(rejection, rule, outbound);
            // Unknown rule ids are not cached, because an application can create rejections with any number of them.
            if (rule != null) {
                current.byKey().put(key, template);
            }
        }
        return template;
    }
}
