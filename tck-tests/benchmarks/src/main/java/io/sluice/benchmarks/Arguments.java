package io.sluice.benchmarks;

import java.util.List;
import java.util.stream.Stream;

/** Interprets command-line arguments: {@code NAME} selects an enum constant, and {@code -NAME} excludes it. */
final class Arguments {
    private Arguments() {}

    /** Returns the constants that {@code arguments} select, or all if none is selected, without the excluded ones. */
    static <E extends Enum<E>> List<E> selectConstants(E[] constants, String[] arguments) {
        List<String> names = List.of(arguments);
        boolean hasSelection = Stream.of(constants).anyMatch(constant -> names.contains(constant.name()));
        return Stream.of(constants)
                .filter(constant -> !hasSelection || names.contains(constant.name()))
                .filter(constant -> !names.contains("-" + constant.name()))
                .toList();
    }

    /** Throws if an argument names no constant, since a misspelled selection would run every measurement. */
    static void requireKnownNames(String[] arguments, Enum<?>[]... constants) {
        List<String> names =
                Stream.of(constants).flatMap(Stream::of).map(Enum::name).toList();
        for (String argument : arguments) {
            if (!names.contains(argument.replaceFirst("^-", ""))) {
                throw new IllegalArgumentException("Unknown argument " + argument + "; expected one of " + names);
            }
        }
    }
}
