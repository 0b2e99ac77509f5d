package io.sluice.runtime.config;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;

/** I/O helpers for rule files and packaged properties files. */
public final class ConfigFiles {
    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final String BYTE_ORDER_MARK_AS_LATIN_1 = "\u00EF\u00BB\u00BF";

    private ConfigFiles() {}

    /**
     * Removes a leading UTF-8 byte-order mark, whether it was decoded as UTF-8 or as ISO-8859-1. Every server leaves
     * the mark on the first property name of a file.
     */
    public static String stripByteOrderMark(String text) {
        if (text.startsWith(BYTE_ORDER_MARK)) {
            return text.substring(BYTE_ORDER_MARK.length());
        }
        return text.startsWith(BYTE_ORDER_MARK_AS_LATIN_1) ? text.substring(BYTE_ORDER_MARK_AS_LATIN_1.length()) : text;
    }

    /** Opens a class-path resource without the JVM's jar cache, which would keep the jar open after undeployment. */
    public static InputStream openUncached(URL resource) throws IOException {
        URLConnection connection = resource.openConnection();
        connection.setUseCaches(false);
        return connection.getInputStream();
    }
}
