package io.sluice.shop;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import io.sluice.servers.Executables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class HomePage {
    private final ShopClient shop;
    private final List<String> scriptErrors = new ArrayList<>();
    private Playwright playwright;
    private Page page;

    HomePage(ShopClient shop) {
        this.shop = shop;
    }

    @BeforeAll
    void openPage() {
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        page = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions().setExecutablePath(Executables.findOrInstall("chromium")))
                .newPage();
        page.setDefaultTimeout(120_000);
        page.onPageError(scriptErrors::add);
        page.navigate(shop.deployment().resolveUri("").toString());
        waitForText("#products", "Storm lantern");
    }

    @AfterEach
    void assertNoScriptErrors() {
        assertThat(scriptErrors).isEmpty();
    }

    @AfterAll
    void closeBrowser() {
        playwright.close();
    }

    @Test
    void scenario_eachToggleValue_showsFallbackRejectedAndAdmittedResults() {
        clickText("Database degradation");
        waitForText("#rules", "sluice.rule.read-only.refuse=100%");

        for (var step : List.of(
                Map.entry("Queued", "202 queued"),
                Map.entry("Banned", "503 manual, rule read-only"),
                Map.entry("Open", "204 served"))) {
            clickText(step.getKey());
            waitForText("[aria-pressed=true]", step.getKey());
            clickText("Send traffic");
            waitForText(".workload", step.getValue());
            assertThat(shop.sendRequest("DELETE /scenarios").describeResult()).isEqualTo("served");
            waitForText("#start", "Send traffic");
        }
        Stopwatch.waitUntil("queued writes are saved", () -> shop.readMetric("/wishes", "queued") == 0);
    }

    @Test
    void proofOfWork_inBrowser_solvesChallenge() {
        shop.sendBurst(3, "GET /prices");

        clickText("Proof of work");
        clickText("Read the prices");

        waitForText("#challenge-result", "read 6 prices after solving a challenge");
    }

    @Test
    void metrics_defaultConfiguration_includeEndpoints() {
        assertThat(shop.sendConsoleRequest("GET", "metrics", "").getBody())
                .containsPattern("sluice_.*resource=\"GET /catalog\"");
    }

    private void clickText(String text) {
        page.getByText(text, new Page.GetByTextOptions().setExact(true)).first().click();
    }

    private void waitForText(String selector, String text) {
        page.locator(selector).getByText(text).first().waitFor();
    }
}
