import { readPrices } from "./challenge.js";
import { createElement, getElement, requestJson } from "./page.js";
import { loadProducts } from "./products.js";
import { renderWorkloads } from "./workloads.js";

/** @typedef {{ name: string, label: string, values: Record<string, string> }} Toggle */
/**
 * @typedef {object} Scenario
 * @property {string} id
 * @property {string} group
 * @property {string} title
 * @property {string} description
 * @property {string[]} rules the ids of the rules to show
 * @property {string} [metrics] an endpoint whose numbers are shown
 * @property {Toggle} [toggle] its first value is the initial one
 * @property {boolean} [challenge]
 * @property {import("./workloads.js").Workload[]} workloads
 */
/** @typedef {{ scenario: string, running: boolean, workloads: import("./workloads.js").Count[][] }} Progress */

const POLL_INTERVAL_MILLIS = 500;

/** @type {[Scenario, ...Scenario[]]} */
const scenarios = await requestJson("scenarios.json");
let isRunning = false;

function getCurrentScenario() {
  return scenarios.find((scenario) => `#${scenario.id}` === location.hash) ?? scenarios[0];
}

/**
 * Runs `action` and refreshes the page, or shows the error.
 * @param {() => Promise<unknown>} [action]
 */
async function updatePage(action) {
  const errorElement = getElement("error");
  try {
    await action?.();
    await refreshScenario(getCurrentScenario());
    errorElement.hidden = true;
  } catch (error) {
    errorElement.textContent = `A request to the shop failed. ${error}`;
    errorElement.hidden = false;
  }
}

function renderNavigation() {
  for (const [group, groupScenarios] of Map.groupBy(scenarios, (scenario) => scenario.group)) {
    const links = groupScenarios.map((scenario) => createElement("a", { href: `#${scenario.id}` }, scenario.title));
    getElement("scenarios").append(createElement("h3", {}, group), ...links);
  }
}

function showScenario() {
  const scenario = getCurrentScenario();
  isRunning = false;
  for (const link of getElement("scenarios").querySelectorAll("a"))
    link.ariaCurrent = String(link.hash === `#${scenario.id}`);
  getElement("title").textContent = scenario.title;
  getElement("description").textContent = scenario.description;
  getElement("challenge-result").textContent = "";
  getElement("solve").hidden = !scenario.challenge;
  getElement("toggle").hidden = !scenario.toggle;
  getElement("toggle").replaceChildren(...(scenario.toggle ? renderToggle(scenario.toggle) : []));
  return updatePage();
}

/** @param {Toggle} toggle */
function renderToggle({ name, label, values }) {
  const buttons = Object.entries(values).map(([value, text]) =>
    createElement(
      "button",
      { value, onclick: () => updatePage(() => requestJson(`api/toggles/${name}/${value}`, "PUT")) },
      text,
    ),
  );
  return [createElement("legend", {}, label), ...buttons];
}

/** @param {Scenario} scenario */
async function refreshScenario(scenario) {
  const [progress, rules, toggleValues, metrics] = await Promise.all([
    /** @type {Promise<Progress>} */ (requestJson("api/scenarios")),
    /** @type {Promise<string[]>} */ (requestJson("api/scenarios/rules")),
    /** @type {Promise<Record<string, string>>} */ (requestJson("api/toggles")),
    scenario.metrics ? /** @type {Promise<Record<string, number>>} */ (requestJson(`api/${scenario.metrics}`)) : {},
  ]);
  if (scenario !== getCurrentScenario()) return;

  const isStarted = progress.scenario === scenario.id;
  isRunning = isStarted && progress.running;
  getElement("start").textContent = isRunning ? "Stop" : "Send traffic";
  getElement("workloads").replaceChildren(...renderWorkloads(scenario.workloads, isStarted ? progress.workloads : []));
  showRules(scenario.rules.flatMap((id) => rules.filter((line) => line.startsWith(`sluice.rule.${id}.`))));
  showMetrics(metrics);
  if (scenario.toggle) markPressedButton(toggleValues[scenario.toggle.name] ?? Object.keys(scenario.toggle.values)[0]);
}

/** @param {string[]} lines */
function showRules(lines) {
  const text = lines.join("\n");
  // Writing the same text again would clear a selection that the user is about to copy.
  if (getElement("rules").textContent !== text) getElement("rules").textContent = text;
}

/** @param {Record<string, number>} metrics */
function showMetrics(metrics) {
  const names = Object.keys(metrics).sort();
  const items = names.map((name) => createElement("li", {}, createElement("b", {}, `${metrics[name]}`), ` ${name}`));
  getElement("metrics").replaceChildren(...items);
}

/** @param {string | undefined} selectedValue */
function markPressedButton(selectedValue) {
  for (const button of getElement("toggle").querySelectorAll("button")) {
    button.ariaPressed = String(button.value === selectedValue);
  }
}

async function pollShop() {
  if (!document.hidden) await updatePage();
  setTimeout(pollShop, POLL_INTERVAL_MILLIS);
}

getElement("start").onclick = () =>
  updatePage(() =>
    isRunning ? requestJson("api/scenarios", "DELETE") : requestJson(`api/scenarios/${getCurrentScenario().id}`, "PUT"),
  );
getElement("solve").onclick = () =>
  updatePage(async () => {
    getElement("challenge-result").textContent = "Working…";
    getElement("challenge-result").textContent = await readPrices();
  });
addEventListener("hashchange", showScenario);

renderNavigation();
await Promise.all([showScenario(), updatePage(loadProducts)]);
pollShop();
