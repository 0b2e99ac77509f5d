package io.sluice.console.api;

import io.sluice.Sluice;
import io.sluice.console.http.ProblemException;
import io.sluice.console.http.Request;
import io.sluice.console.http.Response;
import io.sluice.sentinel.SentinelJson;
import io.sluice.sentinel.SentinelType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** {@code getRules} and {@code setRules}, compatible with Sentinel's command API. */
final class SentinelEndpoint {
    private final Sluice sluice;
    private final RulesEndpoint rulesEndpoint;

    SentinelEndpoint(Sluice sluice, RulesEndpoint rulesEndpoint) {
        this.sluice = sluice;
        this.rulesEndpoint = rulesEndpoint;
    }

    Response getRules(Request request) {
        return Response.ofText(
                "application/json",
                SentinelJson.exportRules(sluice.rules(), parseType(request.getQueryParameter("type"))));
    }

    Response setRules(Request request) {
        Map<String, String> parameters = request.getQueryParameters();
        String body = request.readText().strip();
        parameters.putAll(body.startsWith("[") ? Map.of("data", body) : Request.parseForm(body));
        SentinelType type = parseType(parameters.getOrDefault("type", ""));
        String data = parameters.getOrDefault("data", "").strip();
        if (data.isEmpty()) {
            throw new ProblemException(400, "data is missing; send the rules as a JSON array, or [] to remove them.");
        }
        // Sentinel URL-decodes data twice, so some scripts encode it twice. JSON never starts with a percent sign.
        String json = data.startsWith("%") ? Request.decodeUrl(data) : data;
        rulesEndpoint.replaceRules(() -> computeReplacements(type, json), request.getOperator());
        return Response.ofText("text/plain;charset=UTF-8", "success");
    }

    private Map<String, Map<String, String>> computeReplacements(SentinelType type, String json) {
        SentinelJson.Changes changes = SentinelJson.computeChanges(sluice.rules(), type, json);
        Map<String, Map<String, String>> replacements = new HashMap<>(changes.updatedRules());
        changes.removedIds().forEach(ruleId -> replacements.put(ruleId, Map.of()));
        return replacements;
    }

    private static SentinelType parseType(String name) {
        SentinelType type = SentinelType.findByName(name);
        if (type == null) {
            var validNames = Arrays.stream(SentinelType.values())
                    .map(SentinelType::getName)
                    .toList();
            throw new ProblemException(
                    400, "type is '" + name + "'; expected one of " + String.join(", ", validNames) + ".");
        }
        return type;
    }
}
