package io.sluice.suite.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static io.sluice.suite.console.ShopClient.TOKEN;
import static io.sluice.suite.console.ShopClient.awaitAssertion;
import static io.sluice.suite.console.ShopClient.urlEncode;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType.LaunchOptions;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import io.sluice.servers.Executables;
import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.OnEachPlatform;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The console's page, in Chromium. */
@OnEachPlatform(with = Capability.SERVER)
@EnabledIfSystemProperty(named = "suite.platform", matches = "payara", disabledReason = "The page is the same on all")
class ConsolePageIT extends AbstractConsoleTest {
    private static final int TIMEOUT_MILLIS = 60_000;
    private static final Pattern ABOVE_ZERO = Pattern.compile("[1-9]");

    private final List<String> browserErrors = new ArrayList<>();
    private Playwright playwright;
    private Browser browser;
    private Page page;

    @BeforeAll
    void launchBrowser() {
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        browser = playwright
                .chromium()
                .launch(new LaunchOptions()
                        .setExecutablePath(Executables.findOrInstall("chromium"))
                        .setArgs(List.of("--disable-gpu", "--disable-quic")));
        PlaywrightAssertions.setDefaultAssertionTimeout(TIMEOUT_MILLIS);
    }

    @BeforeEach
    void openTab() {
        browserErrors.clear();
        page = browser.newPage();
        page.setDefaultTimeout(TIMEOUT_MILLIS);
        page.onPageError(browserErrors::add);
        page.onConsoleMessage(message -> {
            if (message.type().equals("error") && !message.text().matches(".*status of 40[01].*")) {
                browserErrors.add(message.text());
            }
        });
        page.onRequest(request -> {
            if (!request.url().startsWith(shop.app().resolveUri("/sluice/").toString())
                    || request.url().contains("abcdef")) {
                browserErrors.add("Unexpected request to " + request.url());
            }
        });
    }

    @AfterEach
    void closeTab() {
        page.close();
        assertThat(browserErrors).isEmpty();
    }

    @AfterAll
    void closeBrowser() {
        playwright.close();
    }

    private void openPage(String fragment) {
        page.navigate(shop.app().resolveUri("/sluice/") + "#token=" + TOKEN);
        assertThat(page.locator("#connection")).hasText("Live");
        assertThat(page.url()).doesNotContain("token");
        page.evaluate("fragment => location.hash = fragment", fragment);
    }

    private Locator findButton(String name) {
        return page.getByRole(
                AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    private Locator findLegendValue(String label) {
        return page.locator(".legend span", new Page.LocatorOptions().setHasText(Pattern.compile("^" + label)))
                .locator("b");
    }

    @Test
    void page_keyboardOnly_signsInShowsRejectionsAndEditsRule() {
        shop.sendToConsole("PATCH", "api/rules/orders", "{\"rate\": \"1/s\"}");
        page.navigate(shop.app().resolveUri("/sluice/") + "#traffic=" + urlEncode("GET /orders"));
        page.getByLabel("Token").fill("an-incorrect-token-value");
        page.keyboard().press("Enter");
        assertThat(page.getByText("The token is invalid.")).isVisible();

        try (LoadGenerator traffic = new LoadGenerator(shop, "orders")) {
            awaitAssertion(() -> assertThat(traffic.countResponses(429)).isPositive());
            page.keyboard().type(TOKEN + "\n");
            assertThat(findLegendValue("Rejected")).hasText(ABOVE_ZERO);
            assertThat(page.getByText("Rule “orders” rejected a call: 1 of 1 calls used in 1 s."))
                    .isVisible();
            String canvasSnapshotScript = "() => document.querySelector('canvas').toDataURL()";
            page.waitForFunction(
                    "first => (" + canvasSnapshotScript + ")() !== first", page.evaluate(canvasSnapshotScript));

            findButton("Edit").press("Enter");
            Locator rate = page.getByLabel("rate", new Page.GetByLabelOptions().setExact(true));
            rate.fill("invalid-rate");
            rate.press("Enter");
            assertThat(rate).hasAttribute("aria-invalid", "true");
            assertThat(rate).hasAccessibleDescription(Pattern.compile("invalid-rate"));
            assertThat(shop.getActiveProperty("orders", "rate")).isEqualTo("1/s");

            rate.fill("5000/s");
            rate.press("Enter");
            assertThat(page.getByRole(AriaRole.DIALOG)).isHidden();
            assertThat(findLegendValue("Rejected")).hasText("0");
            assertThat(findLegendValue("Admitted")).hasText(ABOVE_ZERO);
        }
        findButton("Revert").click();
        awaitAssertion(
                () -> assertThat(shop.getActiveProperty("orders", "rate")).isEqualTo("100000/s"));
    }

    @Test
    void page_singleClickActions_shadowEnforceDisableAndUnban() {
        try (var _ = new LoadGenerator(shop, "search")) {
            awaitAssertion(() ->
                    assertThat(shop.getFromConsole("api/resources").body()).contains("GET /search"));
            openPage("traffic=" + urlEncode("GET /search"));
            assertThat(page.locator("h1")).hasText("GET /search");
            findButton("Try in shadow").click();
        }
        assertThat(page.getByText("In shadow mode, this rule rejects nothing.")).isVisible();
        findButton("Enforce").click();
        awaitAssertion(() -> assertThat(shop.getFromConsole("api/rules").body()).contains("\"mode\":\"enforce\""));

        findButton("Switch off").click();
        awaitAssertion(() -> assertThat(shop.getStatus("search")).isEqualTo(503));
        findButton("Switch on").click();
        awaitAssertion(() -> assertThat(shop.getStatus("search")).isEqualTo(200));

        awaitAssertion(() -> assertThat(shop.getStatus("login", "X-Api-Key", "banned-client"))
                .isEqualTo(429));
        page.evaluate("location.hash = 'rules=login'");
        findButton("Keys (1)").click();
        findButton("Lift ban").first().click();
        assertThat(page.getByText("is no longer banned")).isVisible();
        assertThat(shop.getStatus("login", "X-Api-Key", "banned-client")).isEqualTo(200);
    }

    @Test
    void page_fiveThousandResourcesAndMarkupInName_escapesNameAndFitsNarrowViewport() {
        String name = "<img src=x onerror=alert(1)>'\"&%#" + "w".repeat(80);
        shop.getStatus("rooms?name=&count=5000");
        shop.getStatus("rooms?count=1&name=" + urlEncode(name));
        page.setViewportSize(360, 740);
        openPage("traffic");
        assertThat(page.locator(".resources a")).hasCount(50);

        page.getByLabel("Find a resource").fill("<img");
        assertThat(page.locator(".resources a")).hasCount(1);
        page.locator(".resources a").click();
        assertThat(page.locator("h1")).hasText("room-" + name + "0");
        findButton("Switch off").click();
        assertThat(findButton("Switch on")).isVisible();
        assertThat(page.locator("main img")).hasCount(0);
        assertThat(page.evaluate("document.documentElement.scrollWidth")).isEqualTo(360);
    }
}
