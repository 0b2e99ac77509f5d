/** @import { Resource, View } from "./types.d.ts" */
import { requestRefresh } from "./actions.js";
import { getJson } from "./api.js";
import { createSparkline } from "./chart.js";
import { createEmptyState, h, renderChildren } from "./dom.js";
import { formatNumber } from "./format.js";
import { createResourcePane, getResourceLink } from "./resource.js";
import { createBreakerBadge } from "./rule-card.js";
import { createTiles } from "./tiles.js";

const MAX_LISTED_RESOURCES = 50;

/**
 * Creates the tab that lists every resource beside the charts and rules of the selected one.
 * @returns {View}
 */
export function createTrafficView() {
  const totals = h("dl", { class: "tiles" });
  const searchInput = h("input", { type: "search", placeholder: "Find a resource", "aria-label": "Find a resource" });
  const orderSelect = h(
    "select",
    { "aria-label": "Order" },
    h("option", { value: "busiest" }, "Busiest"),
    h("option", { value: "refused" }, "Rejected"),
    h("option", { value: "name" }, "By name"),
  );
  const list = h("ul", { class: "resources" });
  const pane = createResourcePane();
  const sidebar = h(
    "section",
    { class: "card sidebar", "aria-label": "Resources" },
    h("div", { class: "toolbar" }, searchInput, orderSelect),
    list,
  );
  const element = h("div", { class: "traffic" }, totals, sidebar, pane.element);
  searchInput.oninput = requestRefresh;
  orderSelect.onchange = requestRefresh;

  /** @type {string[]} */
  let previousOrder = [];
  let selectedName = "";

  /**
   * Keeps the previous row order while the list is hovered or has keyboard focus.
   * @param {Resource[]} resources
   */
  function stabilizeOrder(resources) {
    if (list.matches(":hover, :has(:focus-visible)") && document.activeElement !== searchInput) {
      const getPreviousIndex = (/** @type {Resource} */ { name }) =>
        previousOrder.includes(name) ? previousOrder.indexOf(name) : previousOrder.length;
      resources.sort((a, b) => getPreviousIndex(a) - getPreviousIndex(b));
    }
    previousOrder = resources.map(({ name }) => name);
    return resources;
  }

  return {
    element,
    async refresh(status, selection) {
      /** @type {Resource[]} */
      const resources = await getJson("resources", {
        match: searchInput.value.trim(),
        order: orderSelect.value,
        limit: String(MAX_LISTED_RESOURCES),
        trend: "true",
      });
      selectedName = selection || selectedName || (resources[0]?.name ?? "");
      element.classList.toggle("has-selection", Boolean(selection));
      renderChildren(totals, createTiles(status.load));
      renderChildren(
        list,
        stabilizeOrder(resources).map((resource) => createResourceRow(resource, resource.name === selectedName)),
        resources.length === 0 &&
          h(
            "li",
            {},
            createEmptyState(
              searchInput.value ? "No resource name matches the search." : "There are no guarded resources yet.",
            ),
          ),
        resources.length === MAX_LISTED_RESOURCES &&
          h(
            "li",
            {},
            createEmptyState(
              `Showing ${MAX_LISTED_RESOURCES} of ${formatNumber(status.resources)} resources. Search to see others.`,
            ),
          ),
      );
      await pane.refresh(status, selectedName);
    },
  };
}

/**
 * @param {Resource} resource
 * @param {boolean} isSelected
 */
function createResourceRow({ name, perSecond, trend, breaker }, isSelected) {
  const metrics = h(
    "span",
    { class: "metrics" },
    h("span", {}, `${formatNumber(perSecond.admitted)}/s`),
    perSecond.refused > 0 && h("span", { class: "rejected" }, `${formatNumber(perSecond.refused)} rejected`),
    perSecond.wouldRefuse > 0 && h("span", { class: "shadow" }, `${formatNumber(perSecond.wouldRefuse)} shadow`),
    perSecond.failed > 0 && h("span", { class: "failed" }, `${formatNumber(perSecond.failed)} failed`),
    breaker !== "closed" && createBreakerBadge(breaker),
  );
  const attributes = { href: getResourceLink(name), "aria-current": isSelected && "true", title: name };
  return h("li", {}, h("a", attributes, h("span", { class: "name" }, name), metrics, trend && createSparkline(trend)));
}
