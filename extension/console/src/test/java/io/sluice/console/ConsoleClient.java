package io.sluice.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.console.bootstrap.ServletExchange;
import jakarta.json.Json;
import jakarta.json.JsonValue;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Sends requests to a console through stubs of the Servlet API, without a server. */
record ConsoleClient(Console console, Map<String, String> headers) {
    record RecordedResponse(int status, String body) {
        JsonValue parseJson() {
            try (var reader = Json.createReader(new StringReader(body))) {
                return reader.readValue();
            }
        }
    }

    /** Sends one request. {@code target} is the path below {@code /sluice}, with an optional query string. */
    RecordedResponse sendRequest(String method, String target, String body) {
        String[] pathAndQuery = target.split("\\?", 2);
        byte[] requestBody = body.getBytes(UTF_8);
        var request = createStub(HttpServletRequest.class, (_, invoked, arguments) -> switch (invoked.getName()) {
            case "getMethod" -> method;
            case "getQueryString" -> pathAndQuery.length == 2 ? pathAndQuery[1] : null;
            case "getHeader" -> headers.get((String) arguments[0]);
            case "getRemoteAddr", "getServerName" -> "127.0.0.1";
            case "getContentLengthLong" -> (long) requestBody.length;
            case "getInputStream" -> new RequestBody(requestBody);
            default -> null;
        });
        var status = new AtomicInteger();
        var responseBody = new ResponseBody();
        var response = createStub(HttpServletResponse.class, (_, invoked, arguments) -> {
            if (invoked.getName().equals("setStatus")) {
                status.set((int) arguments[0]);
            }
            return invoked.getName().equals("getOutputStream") ? responseBody : null;
        });
        try {
            console.handleRequest(new ServletExchange(request, response, pathAndQuery[0]));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new RecordedResponse(status.get(), responseBody.bytes.toString(UTF_8));
    }

    private static <T> T createStub(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static final class RequestBody extends ServletInputStream {
        private final ByteArrayInputStream bytes;

        RequestBody(byte[] content) {
            bytes = new ByteArrayInputStream(content);
        }

        @Override
        public int read() {
            return bytes.read();
        }

        @Override
        public int read(byte[] buffer, int offset, int length) {
            return bytes.read(buffer, offset, length);
        }

        @Override
        public boolean isFinished() {
            return bytes.available() == 0;
        }

        @Override
        public boolean isReady() {
            return true;
        }

        @Override
        public void setReadListener(ReadListener listener) {}
    }

    private static final class ResponseBody extends ServletOutputStream {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        @Override
        public void write(int value) {
            bytes.write(value);
        }

        @Override
        public boolean isReady() {
            return true;
        }

        @Override
        public void setWriteListener(WriteListener listener) {}
    }
}
