package io.sluice.console.http;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves the page's static files. They contain no application data, so they require no authentication. */
public final class StaticAssets {
    private static final Pattern ASSET_PATH = Pattern.compile("/([\\w-]+(?:\\.iife)?(?:\\.min)?\\.(js|css|svg))");
    private static final Map<String, String> CONTENT_TYPES =
            Map.of("js", "text/javascript;charset=UTF-8", "css", "text/css;charset=UTF-8", "svg", "image/svg+xml");

    private StaticAssets() {}

    /** Serves {@code index.html}. A browser also renders it with status 401, and the page then asks for the token. */
    public static Response serveIndex(int status) {
        return readAsset("index.html", status, "text/html;charset=UTF-8");
    }

    /** Serves the script, style sheet or image at {@code path}. Returns null if {@code path} is not an asset path. */
    public static @Nullable Response tryServeAsset(String path) {
        Matcher matcher = ASSET_PATH.matcher(path);
        return matcher.matches()
                ? readAsset(matcher.group(1), 200, CONTENT_TYPES.getOrDefault(matcher.group(2), ""))
                : null;
    }

    private static Response readAsset(String fileName, int status, String contentType) {
        try (InputStream content = StaticAssets.class.getResourceAsStream("page/" + fileName)) {
            if (content == null) {
                throw new ProblemException(404, "The console has no file '" + fileName + "'.");
            }
            return Response.of(status, contentType, content.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
