package io.sluice.sentinel;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The values of the {@code type} parameter of Sentinel's {@code getRules} and {@code setRules} commands. */
public enum SentinelType {
    FLOW(EntryKind.FLOW),
    DEGRADE(EntryKind.DEGRADE),
    AUTHORITY(EntryKind.AUTHORITY),
    SYSTEM(EntryKind.SYSTEM);

    private final EntryKind entryKind;

    SentinelType(EntryKind entryKind) {
        this.entryKind = entryKind;
    }

    /** Returns the type with this {@code name}, ignoring case and surrounding whitespace, or null. */
    public static @Nullable SentinelType findByName(String name) {
        return Arrays.stream(values())
                .filter(type -> type.name().equalsIgnoreCase(name.strip()))
                .findAny()
                .orElse(null);
    }

    /** Returns the name of this type in Sentinel's API. */
    public String getName() {
        return name().toLowerCase(Locale.ROOT);
    }

    EntryKind getEntryKind() {
        return entryKind;
    }
}
