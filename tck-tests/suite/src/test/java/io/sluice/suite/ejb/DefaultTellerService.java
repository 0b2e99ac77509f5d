package io.sluice.suite.ejb;

import io.sluice.cdi.Guarded;
import jakarta.ejb.Stateless;

@Guarded
@Stateless
public class DefaultTellerService implements TellerService {
    @Override
    public String serveCustomer() {
        return "ok";
    }
}
