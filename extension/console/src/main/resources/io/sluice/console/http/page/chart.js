import { h, renderChildren } from "./dom.js";
import { formatTime } from "./format.js";

/**
 * @typedef {object} Series
 * @property {string} column its name in a resource's `history`
 * @property {string} label
 * @property {string} colorClass
 * @property {boolean} [area]
 * @property {boolean} [dashed]
 * @property {boolean} [optional] whether its legend entry is hidden while every value is zero or missing
 */

const HEIGHT_PIXELS = 168;
const MAX_LIMIT_TO_TRAFFIC_RATIO = 8;

/**
 * Creates a time-series chart. The legend shows the values under the pointer, or else the latest values.
 * @param {string} title
 * @param {Series[]} seriesList
 * @param {(value: number) => string} formatValue
 */
export function createChart(title, seriesList, formatValue) {
  const legendValues = seriesList.map(() => h("b"));
  const legendEntries = seriesList.map((series, i) =>
    h(
      "span",
      {},
      h("i", { class: `${series.colorClass} ${series.dashed ? "dashed" : ""}` }),
      `${series.label} `,
      legendValues[i],
    ),
  );
  const container = h("div", { class: "plot", role: "img", "aria-label": `${title}, over the last minutes` });
  const legend = h("div", { class: "legend" }, legendEntries);
  const element = h("figure", { class: "card chart" }, h("figcaption", {}, h("h3", {}, title), legend), container);

  // Reads the computed style on every redraw, so that a theme change takes effect.
  /** @param {number} i */
  const getColor = (i) => getComputedStyle(/** @type {Element} */ (legendEntries[i].firstElementChild)).color;
  const axis = {
    stroke: () => getComputedStyle(legend).color,
    grid: { stroke: () => getComputedStyle(element).borderTopColor, width: 1 },
    ticks: { show: false },
    font: "11px system-ui, sans-serif",
  };

  /**
   * Returns the maximum of the y-axis. Ignores a limit far above the traffic, which would flatten the other series.
   * @param {uPlot} plot
   */
  function computeAxisMax(plot) {
    const peaks = seriesList.map((_, i) => Math.max(0, ...Array.from(plot.data[i + 1], Number)));
    const peakTraffic = Math.max(0, ...peaks.filter((_, i) => seriesList[i].colorClass !== "limit")) || 1;
    return 1.12 * Math.max(peakTraffic, ...peaks.filter((peak) => peak <= MAX_LIMIT_TO_TRAFFIC_RATIO * peakTraffic));
  }

  /** @param {uPlot} plot */
  function renderLegendValues(plot) {
    const index = plot.cursor.idx ?? plot.data[0].length - 1;
    legendValues.forEach((value, i) => {
      const point = plot.data[i + 1][index];
      renderChildren(value, point == null ? "–" : formatValue(point));
    });
  }

  const plot = new uPlot(
    {
      width: 300,
      height: HEIGHT_PIXELS,
      padding: [10, 24, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false }, sync: { key: "resource" } },
      scales: {
        x: { range: (_plot, first, last) => [Math.min(first, last - 60), last] },
        y: { range: (plot) => [0, computeAxisMax(plot)] },
      },
      axes: [
        {
          ...axis,
          grid: { show: false },
          size: 26,
          space: 80,
          incrs: [10, 15, 30, 60, 120, 300],
          values: (_plot, times) => times.map((seconds) => formatTime(seconds * 1000)),
        },
        { ...axis, size: 54, space: 34, values: (_plot, ticks) => ticks.map(formatValue) },
      ],
      series: [
        {},
        ...seriesList.map((series, i) => ({
          stroke: () => getColor(i),
          fill: series.area ? () => `color-mix(in srgb, ${getColor(i)} 14%, transparent)` : undefined,
          dash: series.dashed ? [5 * devicePixelRatio, 4 * devicePixelRatio] : undefined,
          width: series.dashed ? 1.25 : 1.75,
          points: { show: false, filter: findIsolatedPoints, size: 4, fill: () => getColor(i) },
        })),
      ],
      hooks: { setCursor: [renderLegendValues], setData: [renderLegendValues] },
    },
    [[], ...seriesList.map(() => [])],
    container,
  );
  new ResizeObserver(
    () => container.clientWidth && plot.setSize({ width: container.clientWidth, height: HEIGHT_PIXELS }),
  ).observe(container);

  /** @param {Record<string, (number | null)[]>} history */
  function setHistory(history) {
    const columns = seriesList.map(({ column }) => history[column]);
    plot.batch(() => {
      // setData must come first: showing a series on an empty chart freezes the scale.
      plot.setData([/** @type {number[]} */ (history.time), ...columns]);
      seriesList.forEach(({ optional }, i) => {
        const isAllZero = !columns[i].some(Boolean);
        legendEntries[i].hidden = isAllZero && Boolean(optional);
        // An all-zero series would only overlap the first series.
        plot.setSeries(i + 1, { show: i === 0 || !isAllZero });
      });
    });
  }

  return { element, setHistory };
}

/**
 * Returns the indexes of points without a neighbor, such as the latency of a single call. No line segment covers them.
 * @param {uPlot} plot
 * @param {number} seriesIndex
 */
function findIsolatedPoints(plot, seriesIndex) {
  const points = plot.data[seriesIndex];
  return [...points.keys()].filter((i) => points[i] != null && points[i - 1] == null && points[i + 1] == null);
}

/**
 * Creates a sparkline of the admitted and rejected calls of the last minute.
 * @param {{ admitted: number[], refused: number[] }} trend
 */
export function createSparkline({ admitted, refused: rejected }) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", `0 -1 ${Math.max(1, admitted.length - 1)} 22`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("aria-hidden", "true");
  const maxValue = Math.max(1, ...admitted, ...rejected);
  for (const [colorClass, points] of Object.entries({ admitted, rejected })) {
    if (colorClass === "admitted" || points.some(Boolean)) {
      const line = svg.appendChild(document.createElementNS(namespace, "polyline"));
      line.setAttribute("class", colorClass);
      line.setAttribute("points", points.map((y, x) => `${x},${(20 - (20 * y) / maxValue).toFixed(1)}`).join(" "));
    }
  }
  return svg;
}
