package io.sluice.cdi.bootstrap;

import io.sluice.runtime.SluiceRuntime;

/** On a module path, applications open packages to {@code io.sluice.cdi}, but the runtime does the reflection. */
final class ModuleAccess {
    private ModuleAccess() {}

    /** Opens to the runtime each package in this module's layer that is open to this module. */
    static void forwardOpenPackages() {
        Module cdiModule = ModuleAccess.class.getModule();
        ModuleLayer layer = cdiModule.getLayer();
        if (layer == null) {
            return;
        }
        for (Module module : layer.modules()) {
            for (String packageName : module.getPackages()) {
                if (!module.equals(cdiModule) && module.isOpen(packageName, cdiModule)) {
                    module.addOpens(packageName, SluiceRuntime.class.getModule());
                }
            }
        }
    }
}
