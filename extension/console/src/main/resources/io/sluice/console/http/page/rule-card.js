/** @import { KeyStats, RuleState } from "./types.d.ts" */
import { deleteEdits, editRule, liftBan, requestRefresh } from "./actions.js";
import { getJson } from "./api.js";
import { createBadge, createButton, createEmptyState, createTable, h } from "./dom.js";
import { openEditor } from "./editor.js";
import { formatDuration, formatNumber, formatTimestamp } from "./format.js";

/** @typedef {{ busiest: KeyStats[], mostRefused: KeyStats[] }} TopKeys */

/**
 * Ids of the rules whose key tables are expanded. Ranking scans all keys of a rule, so it runs only for these.
 * @type {Set<string>}
 */
const expandedRuleIds = new Set();

/**
 * @param {RuleState[]} rules
 * @param {boolean} editable
 */
export function loadRuleCards(rules, editable) {
  return Promise.all(
    rules.map(async (rule) => {
      const isExpanded = rule.trackedKeys !== undefined && expandedRuleIds.has(rule.id);
      return createRuleCard(rule, editable, isExpanded ? await getJson("keys", { rule: rule.id }) : null);
    }),
  );
}

/** @param {string | undefined} state */
export function createBreakerBadge(state) {
  return state && createBadge(`breaker ${state}`, { closed: "success", open: "error" }[state] ?? "warning");
}

/**
 * @param {RuleState} rule
 * @param {boolean} editable
 * @param {TopKeys | null} topKeys
 */
function createRuleCard(rule, editable, topKeys) {
  const { id, mode, refuse, usage, edits, trackedKeys, droppedKeys } = rule;
  const toggleKeyTables = () => {
    if (!expandedRuleIds.delete(id)) {
      expandedRuleIds.add(id);
    }
    requestRefresh();
  };
  return h(
    "article",
    { class: "card rule", "aria-label": `Rule ${id}` },
    h(
      "header",
      {},
      h("h3", {}, id),
      mode !== "enforce" && createBadge(mode, mode === "shadow" ? "shadow" : ""),
      refuse > 0 && createBadge(refuse === 1 ? "switched off" : `${formatNumber(100 * refuse)}% off`, "error"),
      createBreakerBadge(rule.breaker),
      edits.length > 0 && createBadge("edited", "warning"),
    ),
    h("div", { class: "settings" }, [...Map.groupBy(rule.settings, ({ origin }) => origin)].map(createPropertyList)),
    h("div", { class: "meters" }, usage.map(createUsageMeter)),
    h("p", { class: mode === "shadow" ? "shadow-summary" : "hint" }, formatCallSummary(rule)),
    h("div", {}, ...edits.slice(-3).map(createEditNote)),
    h(
      "div",
      { class: "actions" },
      editable && createActionButtons(rule),
      trackedKeys !== undefined &&
        createButton(`Keys (${formatNumber(trackedKeys)})`, toggleKeyTables, {
          "aria-expanded": String(Boolean(topKeys)),
        }),
    ),
    topKeys && [
      createKeyTable("Most rejected", topKeys.mostRefused, id),
      createKeyTable("Busiest", topKeys.busiest, id),
      droppedKeys ? h("p", { class: "hint" }, `${formatNumber(droppedKeys)} keys were evicted with usage.`) : null,
    ],
  );
}

/** @param {[string, RuleState["settings"]]} group the properties that have one origin */
function createPropertyList([origin, settings]) {
  const rows = settings.map(({ key, value, edited, configured }) => [
    h("dt", {}, key),
    h(
      "dd",
      { class: edited ? "edited" : null },
      h("code", {}, value || "not set"),
      configured !== undefined && h("del", { title: "Configured value" }, configured),
    ),
  ]);
  return [h("dl", {}, rows), h("p", { class: "origin" }, `from ${origin}`)];
}

/** @param {RuleState["usage"][number]} usage */
function createUsageMeter({ key, share, text }) {
  const progressBar = h("progress", {
    max: 1,
    value: Math.min(1, share),
    class: share >= 0.9 ? "rejected" : "admitted",
  });
  return h("label", {}, h("span", {}, key), h("span", {}, text), progressBar);
}

/** @param {RuleState} rule */
function formatCallSummary({ mode, admitted, refused, wouldRefuse, failed }) {
  if (mode === "disabled") {
    return "This rule is disabled and has no effect.";
  }
  if (mode === "shadow") {
    return `In shadow mode, this rule rejects nothing. If enforced, it would have rejected ${formatNumber(wouldRefuse)} calls.`;
  }
  return `${formatNumber(admitted)} admitted, ${formatNumber(refused)} rejected, ${formatNumber(failed)} failed`;
}

/** @param {RuleState["edits"][number]} edit */
function createEditNote({ by, at, until }) {
  const text = `Edited${at ? ` at ${formatTimestamp(at)}` : ""} by ${by}${until ? `, until ${formatTimestamp(until)}` : ""}`;
  return h("p", { class: "hint" }, text);
}

/** @param {RuleState} rule */
function createActionButtons(rule) {
  const { id, mode, refuse, edits, configured, settings } = rule;
  const isManualSwitch = configured && settings.some(({ key }) => key === "refuse");
  const createSwitchButton = (/** @type {string} */ rejectedShare, /** @type {string} */ position) =>
    createButton(`Switch ${position}`, () =>
      editRule("PATCH", id, { refuse: rejectedShare }, `“${id}” is switched ${position}.`),
    );
  return [
    createButton("Edit", () => openEditor({ rule })),
    mode === "shadow" &&
      createButton("Enforce", () => editRule("PATCH", id, { mode: "enforce" }, `“${id}” is enforced.`), {
        class: "primary",
      }),
    isManualSwitch && (refuse > 0 ? createSwitchButton("0%", "on") : createSwitchButton("100%", "off")),
    edits.length > 0 &&
      createButton(configured ? "Revert" : "Delete", () =>
        deleteEdits(id, `“${id}” is ${configured ? "reverted to its configuration" : "deleted"}.`),
      ),
  ];
}

/**
 * @param {string} title
 * @param {KeyStats[]} keys
 * @param {string} ruleId
 */
function createKeyTable(title, keys, ruleId) {
  if (keys.length === 0) {
    return createEmptyState(`${title}: none yet.`);
  }
  const rows = keys.map((key) => [
    [
      h("code", {}, key.key),
      key.bannedFor > 0 && [
        createBadge(`banned ${formatDuration(key.bannedFor)}`, "error"),
        createButton("Lift ban", () => liftBan(ruleId, key), { class: "small" }),
      ],
    ],
    formatNumber(key.admitted),
    formatNumber(key.refused),
  ]);
  return createTable([title, "Admitted", "Rejected"], rows);
}
