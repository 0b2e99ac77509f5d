package io.sluice.runtime.attribute;

import java.util.List;

/** A call whose attributes come from the context of the thread that reads them. One instance serves all threads. */
public final class ContextCall implements MultiValueCall {
    private final AttributeReader attributeReader;

    public ContextCall(AttributeReader attributeReader) {
        this.attributeReader = attributeReader;
    }

    @Override
    public List<String> values(String attributeName) {
        return attributeReader.readValues(attributeName, this);
    }
}
