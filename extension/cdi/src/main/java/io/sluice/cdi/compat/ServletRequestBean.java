package io.sluice.cdi.compat;

import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.servlet.http.HttpServletRequest;
import org.jspecify.annotations.Nullable;

/**
 * Reads the servlet request from CDI, for a module without Sluice's servlet filter: Open Liberty runs no
 * {@code ServletContainerInitializer} from an EAR's {@code lib}. It needs {@link OptionalApi#SERVLET}.
 */
@Workaround(servers = "Open Liberty 26", test = "packaging.PackagingIT")
final class ServletRequestBean {
    private ServletRequestBean() {}

    /** Returns whether the application runs in a servlet container. */
    static boolean isAvailable() {
        return selectBean().isResolvable();
    }

    /** Returns the peer address of the current request, or null without a servlet container. */
    static @Nullable String findPeerAddress() {
        Instance<HttpServletRequest> bean = selectBean();
        return bean.isResolvable() ? bean.get().getRemoteAddr() : null;
    }

    private static Instance<HttpServletRequest> selectBean() {
        return CDI.current().select(HttpServletRequest.class);
    }
}
