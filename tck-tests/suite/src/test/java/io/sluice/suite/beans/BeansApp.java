package io.sluice.suite.beans;

import static io.sluice.suite.fixture.CallOutcomes.describeOutcome;

import io.sluice.RejectedException;
import io.sluice.cdi.Guarded;
import jakarta.annotation.PostConstruct;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.SessionScoped;
import jakarta.enterprise.inject.Stereotype;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.WebApplicationException;
import java.io.IOException;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Blocking methods, with {@code @Guarded} in each supported position. */
public final class BeansApp {
    private BeansApp() {}

    @Path("call/{method}/{argument}")
    @Produces("text/plain")
    @ApplicationScoped
    public static class DispatchResource {
        @Inject
        MethodLevelBean methodLevel;

        @Inject
        ClassLevelBean classLevel;

        @Inject
        SharedResourceBean shared;

        @Inject
        Catalog catalog;

        @Inject
        StereotypedBean stereotyped;

        @Inject
        Repository<String> repository;

        @GET
        public String callMethod(@PathParam("method") String method, @PathParam("argument") String argument) {
            return describeOutcome(() -> switch (method) {
                case "plain" -> methodLevel.callWithoutHandler(argument);
                case "both" -> methodLevel.callWithBothHandlers(argument);
                case "fallback" -> methodLevel.callWithFallback(argument);
                case "external" -> methodLevel.callWithExternalHandlers(argument);
                case "ignoring" -> methodLevel.callIgnoringIllegalArgument(argument);
                case "overloaded" -> methodLevel.callWithOverloadedFallback(argument);
                case "outer" -> methodLevel.callNestedGuard(argument);
                case "primitive" -> methodLevel.echoNumber(Integer.parseInt(argument));
                case "first" -> classLevel.callFirst();
                case "second" -> classLevel.callSecond();
                case "named" -> classLevel.callNamed();
                case "read" -> shared.readValue(argument);
                case "write" -> shared.writeValue(argument);
                case "find" -> catalog.findItem(argument);
                case "page" -> catalog.getCached(1);
                case "stereotyped" -> stereotyped.callStereotyped();
                case "generic" -> repository.saveItem(argument);
                case "inherited" -> repository.countItems();
                default -> throw new AssertionError(method);
            });
        }
    }

    static String returnOrThrow(String behavior) throws IOException {
        return switch (behavior) {
            case "ok" -> "ok";
            case "unchecked" -> throw new IllegalStateException("simulated failure");
            case "checked" -> throw new IOException("simulated failure");
            case "invalid-argument" -> throw new NumberFormatException("simulated failure");
            default -> throw new WebApplicationException(Integer.parseInt(behavior));
        };
    }

    @ApplicationScoped
    public static class MethodLevelBean {
        @Inject
        ClassLevelBean classLevel;

        @Guarded("plain")
        public String callWithoutHandler(String behavior) throws IOException {
            return returnOrThrow(behavior);
        }

        @Guarded(value = "both", onReject = "handleRejection", fallback = "handleFailure")
        public String callWithBothHandlers(String behavior) throws IOException {
            return returnOrThrow(behavior);
        }

        @Guarded(value = "fallback", fallback = "handleFailure")
        public String callWithFallback(String behavior) throws IOException {
            return returnOrThrow(behavior);
        }

        @Guarded(
                value = "external",
                onReject = "handleRejection",
                fallback = "handleFailure",
                handlers = ExternalHandlers.class)
        public String callWithExternalHandlers(String behavior) throws IOException {
            return returnOrThrow(behavior);
        }

        @Guarded(value = "ignoring", fallback = "handleFailure", ignore = IllegalArgumentException.class)
        public String callIgnoringIllegalArgument(String behavior) throws IOException {
            return returnOrThrow(behavior);
        }

        @Guarded(fallback = "handleByType")
        public String callWithOverloadedFallback(String behavior) throws IOException {
            return returnOrThrow(behavior);
        }

        @Guarded(value = "outer", onReject = "handleRejection")
        public String callNestedGuard(String behavior) {
            return classLevel.callRejecting();
        }

        @Guarded(value = "primitive", onReject = "negateNumber")
        public int echoNumber(int number) {
            return number;
        }

        String handleRejection(String behavior, RejectedException cause) {
            return "rejected " + behavior + " " + cause.rejection().rule();
        }

        @SuppressWarnings("UnusedMethod") // A handler may be private.
        private String handleFailure(String behavior, Throwable cause) {
            return "fallback " + behavior + " " + cause.getClass().getSimpleName();
        }

        String handleByType(String behavior, IOException cause) {
            return "handled IOException";
        }

        String handleByType(String behavior, IllegalStateException cause) {
            return "handled IllegalStateException";
        }

        int negateNumber(int number) {
            return -number;
        }
    }

    @ApplicationScoped
    public static class ExternalHandlers {
        private String instanceKind = "client proxy";

        @PostConstruct
        void initialize() {
            instanceKind = "bean instance";
        }

        @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // A handler may be private.
        private String handleRejection(String behavior) {
            return "rejected from " + instanceKind;
        }

        public static String handleFailure(String behavior) {
            return "fallback from static method";
        }
    }

    @Guarded
    @ApplicationScoped
    public static class ClassLevelBean {
        public String callFirst() {
            return "ok";
        }

        public String callSecond() {
            return "ok";
        }

        public String callRejecting() {
            return "ok";
        }

        @Guarded("named")
        public String callNamed() {
            return "ok";
        }
    }

    @Guarded
    @ApplicationScoped
    public static class Catalog {
        @Guarded(fallback = "getCached")
        public String findItem(String behavior) throws IOException {
            return returnOrThrow(behavior);
        }

        public String getCached(String behavior) {
            return "cached";
        }

        public String getCached(int page) {
            return "ok";
        }
    }

    @Guarded(value = "shared", fallback = "handleRejection")
    @Dependent
    public static class SharedResourceBean {
        public String readValue(String key) {
            return "ok";
        }

        public String writeValue(String key) {
            return "ok";
        }

        public String handleRejection(String key) {
            return "rejected";
        }
    }

    @Guarded("stereotyped")
    @Stereotype
    @ApplicationScoped
    @Target(ElementType.TYPE)
    @Retention(RetentionPolicy.RUNTIME)
    public @interface GuardedService {}

    @GuardedService
    public static class StereotypedBean {
        public String callStereotyped() {
            return "ok";
        }
    }

    public abstract static class Repository<T> {
        public abstract String saveItem(T item);

        @Guarded
        public String countItems() {
            return "ok";
        }
    }

    @ApplicationScoped
    public static class NoteRepository extends Repository<String> {
        @Guarded
        @Override
        public String saveItem(String item) {
            return "ok";
        }
    }

    /** The deployment fails if the interceptor is not passivation capable. */
    @Guarded
    @SessionScoped
    public static class PassivatingBean implements Serializable {
        private static final long serialVersionUID = 1L;

        public void addItem() {}
    }
}
