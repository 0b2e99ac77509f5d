import { h } from "./dom.js";
import { formatNumber } from "./format.js";

/**
 * Creates the summary tiles at the top of a view.
 * @param {import("./types.d.ts").TrafficSummary} traffic
 */
export function createTiles({ admitted, refused, failed, inFlight }) {
  return [
    createTile("Admitted", admitted, "/s", "admitted"),
    createTile("Rejected", refused, "/s", "rejected"),
    createTile("Failed", failed, "/s", "failed"),
    createTile("In flight", inFlight, "", "in-flight"),
  ];
}

/**
 * @param {string} label
 * @param {number} value
 * @param {string} unit
 * @param {string} colorClass
 */
function createTile(label, value, unit, colorClass) {
  return h(
    "div",
    { class: "card tile" },
    h("dt", {}, h("i", { class: colorClass }), label),
    h("dd", {}, formatNumber(value), h("small", {}, unit)),
  );
}
