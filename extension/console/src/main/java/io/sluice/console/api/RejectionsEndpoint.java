package io.sluice.console.api;

import io.sluice.Monitor.RejectionEvent;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.console.http.JsonFields;
import io.sluice.console.http.Request;
import io.sluice.console.http.Response;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.rule.Rule;
import io.sluice.stats.Usage;

/** {@code api/refusals}: the latest rejections, each with an explanation. */
final class RejectionsEndpoint {
    private final Sluice sluice;
    private final KeyRedactor redactor;

    RejectionsEndpoint(Sluice sluice, KeyRedactor redactor) {
        this.sluice = sluice;
        this.redactor = redactor;
    }

    Response listRejections(Request request) {
        String resource = request.getQueryParameter("resource");
        Rules rules = sluice.rules();
        return Response.ofJson(sluice.monitor().getRecentRejections().stream()
                .filter(event -> resource.isEmpty() || event.resource().equals(resource))
                .limit(request.getLimit())
                .map(event -> toJson(event, rules))
                .toList());
    }

    private JsonFields toJson(RejectionEvent event, Rules rules) {
        Rule rule = rules.findRule(event.rejection().rule());
        String redactedKey = redactor.redactKey(event);
        Usage usage = event.usage();
        return new JsonFields()
                .with("time", event.time())
                .with("resource", event.resource())
                .with("rule", event.rejection().rule())
                .with("reason", event.rejection().reason())
                .with("shadow", event.shadow())
                .with("key", redactedKey)
                .with("handle", event.key() == null ? null : redactor.computeHandle(event.key()))
                .with("usage", usage == null ? null : toJson(usage))
                .with("retryAfter", event.rejection().retryAfter())
                .with("banned", usage != null && usage.property().equals(ConfigKey.BAN.getName()) && !event.shadow())
                .with("explanation", MessageFormatter.formatRejection(event, rule, redactedKey));
    }

    private static JsonFields toJson(Usage usage) {
        return new JsonFields()
                .with("key", usage.property())
                .with("used", usage.used())
                .with("limit", usage.limit())
                .with("window", usage.window());
    }
}
