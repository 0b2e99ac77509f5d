import { createElement } from "./page.js";

/**
 * @typedef {object} Workload
 * @property {string} name
 * @property {string} request
 * @property {number} requestsPerSecond
 * @property {number} [startSecond]
 * @property {number} durationSeconds
 */
/** @typedef {{ second: number, kind: string, detail: string, requestCount: number, totalMillis: number }} Count */

const KINDS = ["admitted", "fallback", "rejected", "failed", "unsent"];

/**
 * Renders each workload of a scenario on a shared time axis.
 * @param {Workload[]} workloads
 * @param {Count[][]} countsByWorkload the results so far, in the order of `workloads`
 */
export function renderWorkloads(workloads, countsByWorkload) {
  const totalSeconds = Math.max(...workloads.map((workload) => (workload.startSecond ?? 0) + workload.durationSeconds));
  return workloads.map(({ name, request, requestsPerSecond }, index) => {
    const counts = (countsByWorkload[index] ?? []).toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
    const heading = [
      createElement("h3", {}, name),
      createElement("small", {}, `${request}, ${requestsPerSecond} a second`),
    ];
    return createElement(
      "section",
      { className: "workload" },
      createElement("div", {}, ...heading, renderTotals(counts)),
      createElement("div", {}, renderBars(counts, totalSeconds, requestsPerSecond), renderAxis(totalSeconds)),
    );
  });
}

/** @param {Count[]} counts */
function renderTotals(counts) {
  const rows = [...Map.groupBy(counts, (count) => count.detail)].map(([detail, group]) => {
    const requestCount = group.reduce((sum, count) => sum + count.requestCount, 0);
    const totalMillis = group.reduce((sum, count) => sum + count.totalMillis, 0);
    const meanLatency = createElement(
      "small",
      { title: "Mean latency" },
      `${Math.round(totalMillis / requestCount)} ms`,
    );
    const total = createElement("b", {}, `${requestCount} ×`);
    return createElement("li", { className: group[0]?.kind ?? "" }, total, detail, meanLatency);
  });
  return createElement("ul", {}, ...rows);
}

/**
 * @param {Count[]} counts
 * @param {number} totalSeconds
 * @param {number} requestsPerSecond
 */
function renderBars(counts, totalSeconds, requestsPerSecond) {
  const countsBySecond = Map.groupBy(counts, (count) => count.second);
  const columns = Array.from({ length: totalSeconds }, (_, second) => {
    const segments = (countsBySecond.get(second) ?? []).map((count) => {
      const segment = createElement("span", {
        className: count.kind,
        title: `${count.requestCount} × ${count.detail}`,
      });
      segment.style.height = `${(100 * count.requestCount) / requestsPerSecond}%`;
      return segment;
    });
    return createElement("div", {}, ...segments);
  });
  return createElement("div", { className: "bars", role: "img", ariaLabel: "Results in each second" }, ...columns);
}

/** @param {number} totalSeconds */
function renderAxis(totalSeconds) {
  const labels = [0, totalSeconds].map((seconds) => createElement("small", {}, `${seconds} s`));
  return createElement("div", { className: "axis" }, ...labels);
}
