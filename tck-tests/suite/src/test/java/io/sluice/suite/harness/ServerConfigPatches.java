package io.sluice.suite.harness;

/** The suite's changes to a server's default configuration. */
final class ServerConfigPatches {
    private static final String ARTEMIS_SUBSYSTEM = """
            <subsystem xmlns="urn:jboss:domain:messaging-activemq:17.0">
              <server name="default">
                <security enabled="false"/>
                <journal type="NIO" file-size="102400"/>
                <in-vm-connector name="in-vm" server-id="0"/>
                <in-vm-acceptor name="in-vm" server-id="0"/>
                <jms-queue name="messages" entries="java:/jms/messages"/>
                <pooled-connection-factory name="activemq-ra" entries="java:/jms/broker" connectors="in-vm" transaction="xa"/>
              </server>
            </subsystem>
            """;
    private static final String ARTEMIS_MDB_POOL = """
            <mdb>
              <resource-adapter-ref resource-adapter-name="activemq-ra.rar"/>
              <bean-instance-pool-ref pool-name="mdb-strict-max-pool"/>
            </mdb>
            """;
    private static final String LIBERTY_MESSAGING = """
            <featureManager>
              <feature>jndi-1.0</feature>
              <feature>mdb-4.0</feature>
              <feature>messagingClient-3.0</feature>
              <feature>messagingServer-3.0</feature>
            </featureManager>
            <wasJmsEndpoint enabled="false"/>
            <messagingEngine><queue id="messages"/></messagingEngine>
            <jmsConnectionFactory jndiName="jms/broker"><properties.wasJms/></jmsConnectionFactory>
            <jmsQueue id="messages" jndiName="jms/messages"><properties.wasJms queueName="messages"/></jmsQueue>
            <jmsActivationSpec id="listener/QueueListener"><properties.wasJms destinationRef="messages"/></jmsActivationSpec>
            """;

    private ServerConfigPatches() {}

    static String applyAll(String serverConfig) {
        return enableBroker(expireIdleWorkers(allowApplicationUsers(serverConfig)));
    }

    /** By default, WildFly lets an application's authentication mechanism accept only users of the server's realm. */
    private static String allowApplicationUsers(String serverConfig) {
        return serverConfig.replaceFirst(
                "(?s)(urn:jboss:domain:undertow.*?<application-security-domain )", "$1integrated-jaspi=\"false\" ");
    }

    /**
     * An idle WildFly worker thread retains its last request, and with it that application's class loader, until the
     * thread terminates.
     */
    private static String expireIdleWorkers(String serverConfig) {
        return serverConfig.replace(
                "<worker name=\"default\"/>",
                "<worker name=\"default\" task-core-threads=\"0\" task-keepalive=\"2000\"/>");
    }

    /** Enables the embedded broker as {@code jms/broker}, with the queue {@code jms/messages} and no network port. */
    private static String enableBroker(String serverConfig) {
        return switch (Platform.current()) {
            case WILDFLY ->
                serverConfig
                        .replace(
                                "</extensions>",
                                "<extension module=\"org.wildfly.extension.messaging-activemq\"/></extensions>")
                        .replace("</session-bean>", "</session-bean>" + ARTEMIS_MDB_POOL)
                        .replace("</profile>", ARTEMIS_SUBSYSTEM + "</profile>");
            case LIBERTY -> serverConfig.replace("</server>", LIBERTY_MESSAGING + "</server>");
            case WELD, PAYARA, WILDFLY_MICROPROFILE -> serverConfig;
        };
    }
}
