package io.sluice.redis;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Reads the examples in {@code docs/cluster.md}. */
final class DocExamples {
    private DocExamples() {}

    /** Returns the documented ACL user as a line of configuration, for the cluster names of {@link ClusterFixture}. */
    static String readAclUser() throws IOException {
        return findCodeBlock("text", "ACL SETUSER")
                .replace("ACL SETUSER", "user")
                .replace("~shop:", "~test-")
                .strip();
    }

    /** Returns the first fenced block in {@code language} that contains {@code substring}. */
    static String findCodeBlock(String language, String substring) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../../docs/cluster.md")))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(substring))
                .findFirst()
                .orElseThrow();
    }
}
