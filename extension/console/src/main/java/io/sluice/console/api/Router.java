package io.sluice.console.api;

import io.sluice.InvalidRulesException;
import io.sluice.Sluice;
import io.sluice.console.edit.EditRepositoryException;
import io.sluice.console.edit.EditService;
import io.sluice.console.history.MetricsHistory;
import io.sluice.console.http.AccessControl;
import io.sluice.console.http.ConsoleExchange;
import io.sluice.console.http.JsonFields;
import io.sluice.console.http.ProblemException;
import io.sluice.console.http.Request;
import io.sluice.console.http.Response;
import io.sluice.console.http.StaticAssets;
import io.sluice.rule.GlobalConfig;
import io.sluice.runtime.config.RuleManager;
import io.sluice.runtime.metrics.PrometheusExporter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Authenticates each request, dispatches it to an endpoint, and maps exceptions to error responses. */
public final class Router {
    private static final String RULE_PATH_PREFIX = "/api/rules/";
    private static final String SIGN_IN_PATH = "/sign-in";

    private final Sluice sluice;
    private final Map<String, Map<String, Function<Request, Response>>> handlersByPathAndMethod = new TreeMap<>();

    public Router(RuleManager ruleManager, MetricsHistory history, EditService editService) {
        sluice = ruleManager.getSluice();
        var redactor = new KeyRedactor();
        var rules = new RulesEndpoint(ruleManager, editService);
        var ruleStates = new RuleStatesEndpoint(ruleManager, history, editService);
        var resources = new ResourcesEndpoint(sluice, history);
        var rejections = new RejectionsEndpoint(sluice, redactor);
        var keys = new KeysEndpoint(sluice, redactor);
        var sentinel = new SentinelEndpoint(sluice, rules);
        var status = new StatusEndpoint(ruleManager, history, editService);
        var cluster = new ClusterEndpoint(ruleManager, history);

        addRoute("GET", "/", _ -> StaticAssets.serveIndex(200));
        addRoute("GET", SIGN_IN_PATH, _ -> Response.redirectTo("./"));
        addRoute("GET", "/api/rules", _ -> rules.listRules());
        addRoute("GET", RULE_PATH_PREFIX, request -> rules.getRule(getRuleId(request)));
        addRoute("PUT", RULE_PATH_PREFIX, request -> rules.replaceRule(getRuleId(request), request));
        addRoute("PATCH", RULE_PATH_PREFIX, request -> rules.patchRule(getRuleId(request), request));
        addRoute("DELETE", RULE_PATH_PREFIX, request -> rules.deleteEdits(getRuleId(request), request));
        addRoute("GET", "/api/rule-states", ruleStates::listRuleStates);
        addRoute("GET", "/api/key-table", _ -> RulesEndpoint.listPropertyDefinitions());
        addRoute("GET", "/api/resources", resources::listResources);
        addRoute("GET", "/api/resource", resources::getResource);
        addRoute("GET", "/api/refusals", rejections::listRejections);
        addRoute("GET", "/api/keys", keys::listTopKeys);
        addRoute("POST", "/api/pardons", keys::resetKey);
        addRoute("GET", "/api/status", _ -> status.getStatus());
        addRoute("GET", "/api/cluster", _ -> cluster.getClusterTraffic());
        addRoute("GET", "/metrics", _ -> exportMetrics(ruleManager));
        addRoute("GET", "/getRules", sentinel::getRules);
        addRoute("POST", "/setRules", sentinel::setRules);
    }

    /** Reads one request and writes its response. An invalid request gets an error response. */
    public void handleRequest(ConsoleExchange exchange) throws IOException {
        Response response;
        try {
            response = authenticateAndDispatch(
                    exchange, sluice.rules().getGlobalConfig().console());
        } catch (ProblemException e) {
            response = e.getResponse();
        } catch (InvalidRulesException e) {
            response = ValidationErrorJson.toResponse(e.faults());
        } catch (EditRepositoryException e) {
            response = Response.ofProblem(503, String.valueOf(e.getMessage()), new JsonFields());
        }
        response.writeTo(exchange);
    }

    private Response authenticateAndDispatch(ConsoleExchange exchange, GlobalConfig.Console config) {
        if (!AccessControl.isConsoleEnabled(config)) {
            return target -> target.setStatus(404);
        }
        String path = exchange.getPath();
        // The server omits the body of a response to HEAD.
        String method = exchange.getMethod().equals("HEAD") ? "GET" : exchange.getMethod();
        boolean readOnly = method.equals("GET");
        if (path.isEmpty()) {
            return Response.redirectTo("sluice/");
        }
        Response asset = readOnly ? StaticAssets.tryServeAsset(path) : null;
        if (asset != null) {
            return asset;
        }
        String operator = AccessControl.identifyOperator(exchange, config);
        if (operator == null
                && config.role() != null
                && (path.equals(SIGN_IN_PATH) || AccessControl.hasUnverifiedCredentials(exchange))) {
            if (!exchange.authenticateUser()) {
                // The login mechanism has written the response.
                return _ -> {};
            }
            operator = AccessControl.identifyOperator(exchange, config);
        }
        if (operator == null) {
            return createUnauthorizedResponse(path, config).withHeader("WWW-Authenticate", "Bearer realm=\"sluice\"");
        }
        if (!readOnly) {
            AccessControl.requireSameOrigin(exchange);
        }
        return dispatchRequest(method, new Request(exchange, operator));
    }

    private static Response createUnauthorizedResponse(String path, GlobalConfig.Console config) {
        if (path.equals("/") || path.equals(SIGN_IN_PATH)) {
            return StaticAssets.serveIndex(401);
        }
        JsonFields signInMethods =
                new JsonFields().with("token", config.token() != null).with("role", config.role() != null);
        String detail = "Send sluice.console.token as a bearer token, or log in with sluice.console.role.";
        return Response.ofProblem(401, detail, new JsonFields().with("signIn", signInMethods));
    }

    private Response dispatchRequest(String method, Request request) {
        String path = request.getPath();
        var handlersByMethod = handlersByPathAndMethod.get(path.startsWith(RULE_PATH_PREFIX) ? RULE_PATH_PREFIX : path);
        if (handlersByMethod == null) {
            throw new ProblemException(404, "The console has no endpoint at '" + path + "'.");
        }
        var handler = handlersByMethod.get(method);
        if (handler == null) {
            String allowedMethods = String.join(", ", handlersByMethod.keySet());
            String detail = method + " is not allowed for '" + path + "'; use " + allowedMethods + ".";
            return Response.ofProblem(405, detail, new JsonFields()).withHeader("Allow", allowedMethods);
        }
        return handler.apply(request);
    }

    private static Response exportMetrics(RuleManager ruleManager) {
        StringWriter text = new StringWriter();
        try {
            PrometheusExporter.write(ruleManager, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Response.ofText(PrometheusExporter.CONTENT_TYPE, text.toString());
    }

    private void addRoute(String method, String path, Function<Request, Response> handler) {
        handlersByPathAndMethod.computeIfAbsent(path, _ -> new TreeMap<>()).put(method, handler);
    }

    private static String getRuleId(Request request) {
        return request.getPath().substring(RULE_PATH_PREFIX.length());
    }
}
