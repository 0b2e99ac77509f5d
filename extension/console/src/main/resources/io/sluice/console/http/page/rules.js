/** @import { RuleState, View } from "./types.d.ts" */
import { requestRefresh } from "./actions.js";
import { getJson } from "./api.js";
import { createButton, createEmptyState, h, renderChildren } from "./dom.js";
import { openEditor } from "./editor.js";
import { loadRuleCards } from "./rule-card.js";

const MAX_LISTED_RULES = 60;

/**
 * Creates the tab that lists every rule with its usage and the origin of each value.
 * @returns {View}
 */
export function createRulesView() {
  const searchInput = h("input", { type: "search", placeholder: "Find a rule", "aria-label": "Find a rule" });
  const newRuleButton = createButton("New rule", () => openEditor({ properties: { resource: "", rate: "" } }), {
    class: "primary",
  });
  const cards = h("div", { class: "cards" });
  const footnote = h("div");
  searchInput.oninput = requestRefresh;
  let previousSelection = "";

  return {
    element: h(
      "div",
      { class: "stack" },
      h("div", { class: "toolbar" }, h("h1", {}, "Rules"), searchInput, newRuleButton),
      cards,
      footnote,
    ),
    async refresh({ editable }, selection) {
      if (selection !== previousSelection) {
        searchInput.value = selection;
        previousSelection = selection;
      }
      /** @type {RuleState[]} */
      const rules = await getJson("rule-states", { match: searchInput.value.trim(), limit: String(MAX_LISTED_RULES) });
      newRuleButton.hidden = !editable;
      renderChildren(cards, await loadRuleCards(rules, editable));
      renderChildren(
        footnote,
        rules.length === 0 &&
          createEmptyState(
            searchInput.value ? "No rule id or resource matches the search." : "There are no rules yet.",
          ),
        rules.length === MAX_LISTED_RULES &&
          createEmptyState(`Showing the first ${MAX_LISTED_RULES} rules. Search to see others.`),
      );
    },
  };
}
