/** @import { LimitRecommendation, Rejection, ResourceDetail, RuleState, View } from "./types.d.ts" */
import { deleteEdits, editRule } from "./actions.js";
import { ApiError, getJson } from "./api.js";
import { createChart } from "./chart.js";
import { createBadge, createButton, createEmptyState, h, renderChildren } from "./dom.js";
import { openEditor } from "./editor.js";
import { formatDuration, formatNumber } from "./format.js";
import { createRejectionList } from "./rejections.js";
import { loadRuleCards } from "./rule-card.js";

/** @param {string} name */
export function getResourceLink(name) {
  return `#${new URLSearchParams({ traffic: name })}`;
}

/**
 * Creates the detail pane of one resource: charts, rules, recommended limits and latest rejections.
 * @returns {View}
 */
export function createResourcePane() {
  const charts = [
    createChart(
      "Calls per second",
      [
        { column: "admitted", label: "Admitted", colorClass: "admitted", area: true },
        { column: "refused", label: "Rejected", colorClass: "rejected", area: true },
        { column: "failed", label: "Failed", colorClass: "failed" },
        { column: "wouldRefuse", label: "Would be rejected", colorClass: "shadow", dashed: true, optional: true },
        { column: "rateLimit", label: "Limit", colorClass: "limit", dashed: true, optional: true },
      ],
      formatNumber,
    ),
    createChart(
      "Latency",
      [
        { column: "median", label: "Median", colorClass: "admitted", area: true },
        { column: "p99", label: "99th", colorClass: "in-flight" },
      ],
      formatDuration,
    ),
    createChart(
      "In flight",
      [
        { column: "inFlight", label: "Calls", colorClass: "in-flight", area: true },
        { column: "waiting", label: "Waiting", colorClass: "rejected", optional: true },
        { column: "concurrencyLimit", label: "Limit", colorClass: "limit", dashed: true, optional: true },
      ],
      formatNumber,
    ),
  ];
  const header = h("header", { class: "pane-header" });
  const chartGrid = h("div", { class: "charts" }, ...charts.map(({ element }) => element));
  const body = h("div", { class: "stack" });

  return {
    element: h(
      "section",
      { class: "pane stack" },
      h("a", { class: "back-link", href: "#traffic" }, "← All resources"),
      header,
      chartGrid,
      body,
    ),
    async refresh({ editable }, name) {
      const details = name ? await loadResourceDetails(name) : null;
      chartGrid.hidden = !details;
      if (!details) {
        renderChildren(header);
        renderChildren(body, name && createEmptyState(`This application has no resource “${name}”.`));
        return;
      }
      const [resource, rules, rejections] = details;
      const cards = await loadRuleCards(rules, editable);
      for (const { setHistory } of charts) {
        setHistory(resource.history);
      }
      renderChildren(header, createHeading(resource, editable));
      renderChildren(
        body,
        h("div", { class: "cards" }, cards, resource.advice && createRecommendationCard(resource.advice, editable)),
        rules.length === 0 && createEmptyState("No rule applies to this resource, so every call is admitted."),
        rejections.length > 0 &&
          h("section", { class: "card" }, h("h3", {}, "Latest rejections"), createRejectionList(rejections)),
      );
    },
  };
}

/**
 * Resolves to null if the resource does not exist.
 * @param {string} resource
 * @returns {Promise<[ResourceDetail, RuleState[], Rejection[]] | null>}
 */
async function loadResourceDetails(resource) {
  try {
    return await Promise.all([
      getJson("resource", { name: resource }),
      getJson("rule-states", { resource }),
      getJson("refusals", { resource, limit: "5" }),
    ]);
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) {
      return null;
    }
    throw error;
  }
}

/**
 * @param {ResourceDetail} resource
 * @param {boolean} editable
 */
function createHeading(
  { name, literal: pattern, offSwitch: switchRuleId, rules, admitted, refused, failed },
  editable,
) {
  const isSwitchedOff = rules.includes(switchRuleId);
  const switchOff = () =>
    editRule("PUT", switchRuleId, { resource: pattern, refuse: "100%" }, `${name} is switched off.`);
  return [
    h(
      "div",
      {},
      h("h1", {}, name, isSwitchedOff && createBadge("switched off", "error")),
      h(
        "p",
        { class: "hint" },
        `${formatNumber(admitted)} admitted, ${formatNumber(refused)} rejected, ${formatNumber(failed)} failed since startup`,
      ),
    ),
    editable &&
      h(
        "div",
        { class: "actions" },
        createButton("Add a rule", () => openEditor({ properties: { resource: pattern, rate: "" } })),
        isSwitchedOff
          ? createButton("Switch on", () => deleteEdits(switchRuleId, `${name} is switched on.`), { class: "primary" })
          : createButton("Switch off", switchOff, {
              class: "danger",
              title: "Reject every call, so that the fallback handles it",
            }),
      ),
  ];
}

/**
 * @param {LimitRecommendation} recommendation
 * @param {boolean} editable
 */
function createRecommendationCard({ id, keys: properties, explanation }, editable) {
  const limits = Object.entries(properties).filter(([name]) => name !== "resource");
  const applyInShadowMode = () =>
    editRule("PUT", id, { ...properties, mode: "shadow" }, `“${id}” now counts what it would reject.`);
  return h(
    "section",
    { class: "card recommendation" },
    h("h3", {}, "Recommended limits"),
    h("dl", {}, ...limits.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)))),
    h("p", { class: "hint" }, explanation),
    editable &&
      h(
        "div",
        { class: "actions" },
        createButton("Try in shadow", applyInShadowMode),
        createButton("Apply…", () => openEditor({ id, properties })),
      ),
  );
}
