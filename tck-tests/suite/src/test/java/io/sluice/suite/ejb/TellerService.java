package io.sluice.suite.ejb;

import jakarta.ejb.Local;

@Local
public interface TellerService {
    String serveCustomer();
}
