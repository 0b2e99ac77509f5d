/** @import { Rejection, View } from "./types.d.ts" */
import { liftBan, requestRefresh } from "./actions.js";
import { getJson } from "./api.js";
import { createBadge, createButton, createEmptyState, h, renderChildren } from "./dom.js";
import { formatTime } from "./format.js";

/** A group is ongoing if its latest rejection is at most this much older than the newest rejection. */
const ONGOING_WINDOW_MILLIS = 5000;

/**
 * Creates the tab that lists the latest rejections of all resources.
 * @returns {View}
 */
export function createRejectionsView() {
  const pauseCheckbox = h("input", { type: "checkbox" });
  const list = h("section", { class: "card" });
  const toolbar = h("div", { class: "toolbar" }, h("h1", {}, "Rejections"), h("label", {}, pauseCheckbox, " Pause"));
  pauseCheckbox.onchange = requestRefresh;

  return {
    element: h("div", { class: "stack" }, toolbar, list),
    async refresh() {
      if (!pauseCheckbox.checked) {
        /** @type {Rejection[]} */
        const rejections = await getJson("refusals");
        // Skips the update while a button is hovered or focused, so that a click cannot lift another row's ban.
        if (!list.querySelector("button:hover, button:focus-visible")) {
          renderChildren(
            list,
            rejections.length > 0 ? createRejectionList(rejections) : createEmptyState("No call has been rejected."),
          );
        }
      }
    },
  };
}

/**
 * Shows one row for each group of equivalent rejections, so that a frequent one does not hide the others. Ongoing
 * groups come first, sorted by name for a stable order; the others follow, newest first.
 * @param {Rejection[]} rejections not empty, newest first
 */
export function createRejectionList(rejections) {
  const groups = Map.groupBy(rejections, ({ resource, rule, reason, shadow, handle }) =>
    JSON.stringify([resource, rule, reason, shadow, handle]),
  );
  const cutoffMillis = Date.parse(rejections[0].time) - ONGOING_WINDOW_MILLIS;
  const { ongoing = [], past = [] } = Object.groupBy(groups, ([, [{ time }]]) =>
    Date.parse(time) > cutoffMillis ? "ongoing" : "past",
  );
  ongoing.sort(([a], [b]) => a.localeCompare(b));
  return h("ul", { class: "rejections" }, ...[...ongoing, ...past].map(([, group]) => createRejectionRow(group)));
}

/** @param {Rejection[]} group equivalent rejections, newest first */
function createRejectionRow(group) {
  const [{ time, resource, rule, reason, shadow, banned, explanation }] = group;
  return h(
    "li",
    {},
    h("time", { datetime: time }, formatTime(time)),
    h(
      "div",
      {},
      h(
        "p",
        { class: "summary" },
        h("a", { class: "name", href: `#${new URLSearchParams({ traffic: resource })}` }, resource),
        createBadge(reason, shadow ? "" : "warning"),
        shadow && createBadge("shadow", "shadow"),
        group.length > 1 && h("span", { class: "hint" }, "repeatedly"),
      ),
      h("p", {}, explanation),
    ),
    h(
      "div",
      { class: "actions" },
      banned && createButton("Lift ban", () => liftBan(rule, group[0]), { class: "small" }),
      h("a", { class: "button small", href: `#${new URLSearchParams({ rules: rule })}` }, "See rule"),
    ),
  );
}
