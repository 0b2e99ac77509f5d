package io.sluice.console.api;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import io.sluice.Monitor.KeyStats;
import io.sluice.Monitor.RejectionEvent;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.console.edit.AuditLog;
import io.sluice.console.http.JsonFields;
import io.sluice.console.http.ProblemException;
import io.sluice.console.http.Request;
import io.sluice.console.http.Response;
import io.sluice.rule.Rule;
import jakarta.json.JsonObject;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code api/keys} and {@code api/pardons}: lists a rule's busiest and most rejected keys, and resets a key. */
final class KeysEndpoint {
    private static final int MAX_LISTED_KEYS = 10;
    private static final int MAX_SEARCHED_KEYS = 1000;

    private final Sluice sluice;
    private final KeyRedactor redactor;

    KeysEndpoint(Sluice sluice, KeyRedactor redactor) {
        this.sluice = sluice;
        this.redactor = redactor;
    }

    Response listTopKeys(Request request) {
        String ruleId = request.getQueryParameter("rule");
        Rules rules = sluice.rules();
        Rule rule = RulesEndpoint.requireRule(rules, ruleId);
        List<KeyStats> keys = sluice.monitor().getTopKeys(ruleId, MAX_LISTED_KEYS);
        Comparator<KeyStats> byCalls = comparingLong(key -> key.admitted() + key.rejected());
        Comparator<KeyStats> byRejections =
                comparing((KeyStats key) -> key.remainingBan().isPositive()).thenComparingLong(KeyStats::rejected);
        return Response.ofJson(new JsonFields()
                .with("busiest", rankKeys(keys.stream(), byCalls, rule, rules))
                .with(
                        "mostRefused",
                        rankKeys(keys.stream().filter(key -> key.rejected() > 0), byRejections, rule, rules)));
    }

    Response resetKey(Request request) {
        JsonObject body = request.readJson();
        String ruleId = body.getString("rule", "");
        if (ruleId.isEmpty() || body.containsKey("key") == body.containsKey("handle")) {
            throw new ProblemException(
                    400,
                    "The body requires rule, and either key or handle: {\"rule\": \"login\", \"key\": \"192.0.2.7\"}.");
        }
        String key = body.containsKey("key")
                ? body.getString("key", "")
                : findKeyByHandle(ruleId, body.getString("handle", ""));
        if (key == null || !sluice.monitor().resetKey(ruleId, key)) {
            throw new ProblemException(404, "Rule '" + ruleId + "' does not track that key.");
        }
        Rules rules = sluice.rules();
        String redactedKey = redactor.redactKey(key, rules.findRule(ruleId), rules.getGlobalConfig());
        AuditLog.logInfo("Key " + redactedKey + " of rule '" + ruleId + "' reset by " + request.getOperator());
        return Response.ofJson(new JsonFields().with("rule", ruleId).with("key", redactedKey));
    }

    private @Nullable String findKeyByHandle(String ruleId, String handle) {
        return Stream.concat(
                        sluice.monitor().getRecentRejections().stream()
                                .map(RejectionEvent::key)
                                .filter(Objects::nonNull),
                        sluice.monitor().getTopKeys(ruleId, MAX_SEARCHED_KEYS).stream()
                                .map(KeyStats::key))
                .filter(key -> redactor.computeHandle(key).equals(handle))
                .findFirst()
                .orElse(null);
    }

    private List<JsonFields> rankKeys(Stream<KeyStats> keys, Comparator<KeyStats> order, Rule rule, Rules rules) {
        return keys.sorted(order.reversed())
                .limit(MAX_LISTED_KEYS)
                .map(stats -> new JsonFields()
                        .with("key", redactor.redactKey(stats.key(), rule, rules.getGlobalConfig()))
                        .with("handle", redactor.computeHandle(stats.key()))
                        .with("admitted", stats.admitted())
                        .with("refused", stats.rejected())
                        .with("inFlight", stats.inFlight())
                        .with("bannedFor", stats.remainingBan()))
                .toList();
    }
}
