package io.sluice.suite.ejb;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Sends messages to the queue of the {@link QueueListener}, and lists those that it has received. */
@Path("messages")
@Produces("text/plain")
@ApplicationScoped
public class QueueResource {
    private final List<String> received = new CopyOnWriteArrayList<>();

    /** Sends each line as a message. */
    @POST
    @SuppressWarnings("BanJNDI") // The JNDI names are constants.
    public void sendMessages(String lines) throws NamingException {
        ConnectionFactory connectionFactory = InitialContext.doLookup("jms/broker");
        Queue queue = InitialContext.doLookup("jms/messages");
        try (JMSContext jmsContext = connectionFactory.createContext()) {
            lines.lines().forEach(line -> jmsContext.createProducer().send(queue, line));
        }
    }

    @GET
    public String getReceivedMessages() {
        return String.join("\n", received);
    }

    public void recordMessage(String text) {
        received.add(text);
    }
}
