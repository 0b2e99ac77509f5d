package io.sluice.suite.packaging;

import io.sluice.RejectedException;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

@WebServlet("/work")
public class WorkServlet extends HttpServlet {
    private static final long serialVersionUID = 1L;

    @Inject
    WorkService work;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            response.getWriter().print(work.doWork());
        } catch (RejectedException _) {
            response.getWriter().print("rejected");
        }
    }
}
