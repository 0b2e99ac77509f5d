io.sluice.cdi.compat.FeatureRegistrar
