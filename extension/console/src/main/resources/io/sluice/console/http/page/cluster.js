/** @import { ClusterTraffic, TrafficSummary, View } from "./types.d.ts" */
import { getJson } from "./api.js";
import { createBadge, createEmptyState, createTable, h, renderChildren } from "./dom.js";
import { formatNumber } from "./format.js";
import { createTiles } from "./tiles.js";

const TRAFFIC_COLUMNS = ["Admitted/s", "Rejected/s", "Failed/s", "In flight"];

/**
 * Creates the tab that lists the live nodes and their aggregate traffic.
 * @returns {View}
 */
export function createClusterView() {
  const element = h("div", { class: "stack" });
  return {
    element,
    async refresh({ cluster }) {
      const heading = h("h1", {}, `Cluster “${cluster?.name}”`);
      if (!cluster?.up) {
        renderChildren(
          element,
          heading,
          createEmptyState("Node metrics cannot be read while the cluster store is unavailable."),
        );
        return;
      }
      /** @type {ClusterTraffic} */
      const { nodes, load: totalTraffic, resources } = await getJson("cluster");
      const nodeRows = nodes.map((node) => [
        [
          h("code", {}, node.id),
          node.self && createBadge("this node", "admitted"),
          !node.load && createBadge("console disabled"),
        ],
        formatNumber(node.weight),
        ...formatTrafficCells(node.load),
      ]);
      const resourceRows = Object.entries(resources)
        .sort(([, a], [, b]) => b.admitted + b.refused - a.admitted - a.refused)
        .map(([name, traffic]) => [h("code", {}, name), ...formatTrafficCells(traffic)]);
      renderChildren(
        element,
        heading,
        h("dl", { class: "tiles" }, createTiles(totalTraffic)),
        h(
          "section",
          { class: "card" },
          createTable([`Live nodes (${nodes.length})`, "Weight", ...TRAFFIC_COLUMNS], nodeRows),
        ),
        resourceRows.length > 0 &&
          h(
            "section",
            { class: "card" },
            createTable(["Busiest resources, summed over all nodes", ...TRAFFIC_COLUMNS], resourceRows),
          ),
      );
    },
  };
}

/** @param {TrafficSummary | undefined} traffic */
function formatTrafficCells(traffic) {
  return traffic
    ? [traffic.admitted, traffic.refused, traffic.failed, traffic.inFlight].map(formatNumber)
    : TRAFFIC_COLUMNS.map(() => "–");
}
