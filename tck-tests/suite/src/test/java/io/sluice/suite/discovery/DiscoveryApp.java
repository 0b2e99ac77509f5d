package io.sluice.suite.discovery;

import io.sluice.Guard;
import io.sluice.Sluice;
import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.stream.Collectors;

/** Resources whose endpoints cannot be derived from the declared types alone. */
public final class DiscoveryApp {
    private DiscoveryApp() {}

    @Path("zoo")
    @Produces("text/plain")
    @ApplicationScoped
    public static class ZooResource {
        @Inject
        Sluice sluice;

        @Path("animal")
        public Animal locateAnimal() {
            return new Parrot();
        }

        @Path("keeper")
        public Staff locateKeeper() {
            return new Keeper();
        }

        @Path("east%20wing")
        public Animal locateEastWing() {
            return new Animal();
        }

        @Path("west%20wing")
        public Animal locateWestWing() {
            return new Animal();
        }

        @GET
        @Path("resources")
        @Guarded("listing")
        public String listResources() {
            return sluice.monitor().getGuards().stream().map(Guard::getName).collect(Collectors.joining("\n"));
        }
    }

    @Produces("text/plain")
    public static class Animal {
        @GET
        public String getName() {
            return "an animal";
        }
    }

    @Produces("text/plain")
    public static class Parrot extends Animal {
        @GET
        @Path("words")
        public String getWords() {
            return "hello";
        }
    }

    public abstract static class Staff {}

    @Produces("text/plain")
    public static class Keeper extends Staff {
        @GET
        @Path("rounds")
        public String getRounds() {
            return "at noon";
        }
    }

    /** The interface of a remote service, which this application calls but does not serve. */
    @Path("suppliers")
    public interface SuppliersClient {
        @GET
        String listSuppliers();
    }
}
