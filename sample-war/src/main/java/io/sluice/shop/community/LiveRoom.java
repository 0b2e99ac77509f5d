package io.sluice.shop.community;

import io.sluice.Permit;
import io.sluice.Sluice;
import io.sluice.shop.time.Tick;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** A live stream in which each viewer holds a permit until it leaves or sends no heartbeat for the idle timeout. */
@ApplicationScoped
@Path("room")
@Produces(MediaType.APPLICATION_JSON)
public class LiveRoom {
    public record Session(String id) {}

    private record Viewer(Permit permit, long lastHeartbeatNanos) {}

    private final Map<String, Viewer> viewers = new ConcurrentHashMap<>();

    @Inject
    Sluice sluice;

    @Inject
    @ConfigProperty(name = "shop.room.idle-timeout-seconds", defaultValue = "8")
    int idleTimeoutSeconds;

    @POST
    public Session joinRoom() {
        Permit permit = sluice.guard("live-room").enter();
        String id = UUID.randomUUID().toString();
        viewers.put(id, new Viewer(permit, System.nanoTime()));
        return new Session(id);
    }

    @DELETE
    @Path("{id}")
    public void leaveRoom(@PathParam("id") String id) {
        Viewer viewer = viewers.remove(id);
        if (viewer != null) {
            viewer.permit().success();
        }
    }

    @PUT
    @Path("{id}")
    public void recordHeartbeat(@PathParam("id") String id) {
        if (viewers.computeIfPresent(id, (_, viewer) -> new Viewer(viewer.permit(), System.nanoTime())) == null) {
            throw new NotFoundException();
        }
    }

    void evictIdleViewers(@Observes Tick tick) {
        long idleTimeoutNanos = Duration.ofSeconds(idleTimeoutSeconds).toNanos();
        viewers.forEach((id, viewer) -> {
            if (System.nanoTime() - viewer.lastHeartbeatNanos() > idleTimeoutNanos && viewers.remove(id, viewer)) {
                viewer.permit().ignore();
            }
        });
    }

    @GET
    public Map<String, Long> getMetrics() {
        return Map.of("watching", sluice.guard("live-room").stats().inFlight());
    }
}
