package io.sluice.suite.harness;

import io.sluice.servers.ServerKind;
import java.util.Arrays;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Starts the platform for the first test that needs it, and stops it after the last test. */
final class HostExtension implements ExecutionCondition, ParameterResolver {
    static Host getHost(ExtensionContext context) {
        Platform platform = Platform.current();
        return context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(
                        Host.class,
                        _ -> platform == Platform.WELD
                                ? new WeldHost()
                                : new ServerHost(ServerKind.valueOf(platform.name())),
                        Host.class);
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        Platform platform = Platform.current();
        if (!platform.isSelected()) {
            return ConditionEvaluationResult.disabled(platform + " is not selected by -Dservers");
        }
        return context.getElement().map(element -> element.getAnnotation(OnEachPlatform.class)).stream()
                .flatMap(annotation -> Arrays.stream(annotation.with()))
                .filter(required -> !platform.hasCapability(required))
                .findFirst()
                .map(missing -> ConditionEvaluationResult.disabled(platform + " lacks the capability " + missing))
                .orElse(ConditionEvaluationResult.enabled(platform.name()));
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Host.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return getHost(context);
    }
}
