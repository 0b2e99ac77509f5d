package io.sluice.console.api;

import static java.util.stream.Collectors.joining;

import io.sluice.console.http.JsonFields;
import io.sluice.console.http.Response;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.rule.ValidationError;
import java.util.List;

/** The JSON representation of validation errors. */
final class ValidationErrorJson {
    private ValidationErrorJson() {}

    static Response toResponse(List<ValidationError> errors) {
        String detail = errors.stream().map(ValidationError::toString).collect(joining("\n"));
        return Response.ofProblem(400, detail, new JsonFields().with("faults", toJson(errors)));
    }

    static List<JsonFields> toJson(List<ValidationError> errors) {
        return errors.stream().map(ValidationErrorJson::toJson).toList();
    }

    private static JsonFields toJson(ValidationError error) {
        String property = error.property();
        int ruleIdEnd =
                property.startsWith(ConfigKey.RULE_PREFIX) ? property.indexOf('.', ConfigKey.RULE_PREFIX.length()) : -1;
        return new JsonFields()
                .with("key", property)
                .with("field", ruleIdEnd < 0 ? null : property.substring(ruleIdEnd + 1))
                .with("origin", error.origin())
                .with("message", error.message());
    }
}
