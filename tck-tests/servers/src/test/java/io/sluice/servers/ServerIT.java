package io.sluice.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ServerIT {
    @WebServlet("/settings")
    public static class SettingsServlet extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.getWriter().print(System.getenv("GREETING") + " " + System.getProperty("greeted"));
        }
    }

    @WebListener
    public static class FailingListener implements ServletContextListener {
        @Override
        public void contextInitialized(ServletContextEvent event) {
            throw new IllegalStateException("simulated startup failure");
        }
    }

    @ParameterizedTest
    @EnumSource
    void server_eachKind_deploysReportsFailureUndeploysAndStops(ServerKind kind) throws Exception {
        ProcessHandle process;
        try (Server server = Server.builder(kind)
                .withEnvironmentVariable("GREETING", "hello")
                .withSystemProperty("greeted", "world")
                .start()) {
            process = server.getProcess();
            assertThatThrownBy(() -> server.deploy(Archive.createWar("one").addClasses(FailingListener.class)))
                    .isInstanceOf(DeploymentException.class)
                    .hasMessageContaining("simulated startup failure");

            Archive war = Archive.createWar("one").addClasses(SettingsServlet.class);
            Deployment firstDeployment = server.deploy(war);
            Archive secondWar = Archive.createWar("two").addClasses(SettingsServlet.class);
            Deployment secondDeployment = server.deploy(
                    kind == ServerKind.PAYARA
                            ? secondWar
                            : Archive.createEar("two").addModule(secondWar));
            assertThat(sendGet(firstDeployment.resolveUri("settings")).body()).isEqualTo("hello world");

            firstDeployment.close();
            assertThat(sendGet(firstDeployment.resolveUri("settings")).statusCode())
                    .isEqualTo(404);
            assertThat(sendGet(secondDeployment.resolveUri("settings")).body()).isEqualTo("hello world");
            assertThat(sendGet(server.deploy(war).resolveUri("settings")).statusCode())
                    .isEqualTo(200);
        }
        assertThat(process.isAlive()).isFalse();
    }

    @Test
    void restart_afterKill_keepsAddressAndApplications() throws Exception {
        try (Server server = Server.builder(ServerKind.PAYARA).start()) {
            URI settingsUri = server.deploy(Archive.createWar("one").addClasses(SettingsServlet.class))
                    .resolveUri("settings");

            server.kill();
            assertThatThrownBy(() -> sendGet(settingsUri)).isInstanceOf(IOException.class);

            server.restart();
            assertThat(sendGet(settingsUri).statusCode()).isEqualTo(200);
        }
    }

    private static HttpResponse<String> sendGet(URI uri) throws Exception {
        try (HttpClient client = HttpClient.newHttpClient()) {
            return client.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
        }
    }
}
