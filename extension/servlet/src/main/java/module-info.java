/** The servlet adapter of Sluice. A container integration, such as {@code io.sluice.cdi}, registers it. */
module io.sluice.servlet {
    requires transitive io.sluice.runtime;
    requires transitive jakarta.servlet;
    requires static org.jspecify;

    exports io.sluice.servlet;
}
