package io.sluice.shop.scenario;

import io.sluice.Sluice;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import jakarta.json.JsonReader;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the load scenarios of the home page, one at a time. A client cannot choose a scenario's volume or target. */
@ApplicationScoped
@Path("scenarios")
@Produces(MediaType.APPLICATION_JSON)
public class Scenarios {
    public record Progress(String scenario, boolean running, List<List<ResultCounter.Count>> workloads) {}

    private String scenarioId = "";
    private @Nullable LoadGenerator loadGenerator;

    @Inject
    Sluice sluice;

    @PUT
    @Path("{id}")
    public synchronized void startScenario(@PathParam("id") String id, @Context HttpServletRequest request)
            throws URISyntaxException {
        List<Workload> workloads = readWorkloads(id, request);
        // Use the socket's local address, because the client controls the Host header.
        URI apiUri = new URI(
                "http",
                null,
                request.getLocalAddr(),
                request.getLocalPort(),
                request.getContextPath() + "/api/",
                null,
                null);
        stopScenario();
        scenarioId = id;
        loadGenerator = new LoadGenerator(apiUri, workloads);
    }

    @GET
    public synchronized Progress getProgress() {
        return loadGenerator == null
                ? new Progress(scenarioId, false, List.of())
                : new Progress(scenarioId, loadGenerator.isRunning(), loadGenerator.getCounts());
    }

    @DELETE
    public synchronized void stopScenario() {
        if (loadGenerator != null) {
            loadGenerator.stop();
        }
    }

    @GET
    @Path("rules")
    public List<String> listActiveRules() {
        return sluice.rules().toMap().entrySet().stream()
                .map(property -> property.getKey() + "=" + property.getValue())
                .filter(line -> line.startsWith("sluice.rule."))
                .toList();
    }

    @PreDestroy
    void close() {
        stopScenario();
    }

    private static List<Workload> readWorkloads(String id, HttpServletRequest request) {
        try (JsonReader reader =
                Json.createReader(request.getServletContext().getResourceAsStream("/scenarios.json"))) {
            return reader.readArray().getValuesAs(JsonObject.class).stream()
                    .filter(scenario -> scenario.getString("id").equals(id))
                    .findFirst()
                    .orElseThrow(NotFoundException::new)
                    .getJsonArray("workloads")
                    .getValuesAs(Workload::fromJson);
        }
    }
}
