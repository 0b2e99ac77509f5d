/** @import { Status, View } from "./types.d.ts" */
import { REFRESH_EVENT, showToast } from "./actions.js";
import { ApiError, getJson, hasToken, storeToken } from "./api.js";
import { createClusterView } from "./cluster.js";
import { getElement, h, renderChildren } from "./dom.js";
import { createNotices } from "./notices.js";
import { createRejectionsView } from "./rejections.js";
import { createRulesView } from "./rules.js";
import { createSignInForm } from "./sign-in.js";
import { createTrafficView } from "./traffic.js";

const POLL_INTERVAL_MILLIS = 1000;

/**
 * The tabs by id. The id is the tab's URL fragment, so changing one breaks bookmarks.
 * @type {Record<string, { label: string, view: View }>}
 */
const tabs = {
  traffic: { label: "Traffic", view: createTrafficView() },
  rules: { label: "Rules", view: createRulesView() },
  refusals: { label: "Rejections", view: createRejectionsView() },
  cluster: { label: "Cluster", view: createClusterView() },
};

let pollTimerId = 0;
let isRefreshing = false;
let isRefreshQueued = false;

/** Refreshes now and then every second. Refreshes never overlap, so a stale response cannot replace a newer one. */
async function pollServer() {
  isRefreshQueued = isRefreshing;
  if (isRefreshing) {
    return;
  }
  clearTimeout(pollTimerId);
  isRefreshing = true;
  const isSignedIn = await refreshPage();
  isRefreshing = false;
  if (isRefreshQueued || (isSignedIn && !document.hidden)) {
    pollTimerId = setTimeout(pollServer, isRefreshQueued ? 0 : POLL_INTERVAL_MILLIS);
  }
}

/** @returns {Promise<boolean>} false if the server requires authentication */
async function refreshPage() {
  consumeTokenFromFragment();
  try {
    await renderCurrentTab(await getJson("status"));
    setConnectionStatus("Live", "success");
  } catch (error) {
    if (error instanceof ApiError && error.problem.signIn) {
      renderChildren(getElement("tabs"));
      renderChildren(getElement("notices"));
      setConnectionStatus("", "");
      getElement("sign-out").hidden = true;
      getElement("view").replaceChildren(createSignInForm(error.problem.signIn));
      getElement("view").querySelector("input")?.focus();
      return false;
    }
    setConnectionStatus("Not live", "error");
    const cause = /** @type {Error} */ (error).message;
    renderChildren(
      getElement("notices"),
      h("div", { class: "notice error", role: "alert" }, `These metrics are stale. ${cause}`),
    );
  }
  return true;
}

/** @param {Status} status */
async function renderCurrentTab(status) {
  const [[requestedId, selection] = ["", ""]] = new URLSearchParams(location.hash.slice(1));
  const visibleIds = Object.keys(tabs).filter((id) => id !== "cluster" || status.cluster);
  const currentId = visibleIds.includes(requestedId) ? requestedId : "traffic";
  renderChildren(
    getElement("tabs"),
    visibleIds.map((id) => h("a", { href: `#${id}`, "aria-current": id === currentId && "page" }, tabs[id].label)),
  );
  renderChildren(getElement("notices"), createNotices(status));
  getElement("sign-out").hidden = !hasToken();
  const { view } = tabs[currentId];
  if (!view.element.isConnected) {
    getElement("view").replaceChildren(view.element);
  }
  await view.refresh(status, selection);
}

/**
 * @param {string} text
 * @param {string} colorClass
 */
function setConnectionStatus(text, colorClass) {
  getElement("connection").className = `connection ${colorClass}`;
  renderChildren(getElement("connection"), text);
}

/** Moves `#token=` from the URL to session storage. Browsers do not send the fragment, so no access log records it. */
function consumeTokenFromFragment() {
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (token) {
    storeToken(token);
    history.replaceState(null, "", location.pathname);
  }
}

const root = document.documentElement;
root.style.colorScheme = localStorage.getItem("sluice-theme") ?? "";
getElement("theme").onclick = () => {
  const isDark = root.style.colorScheme
    ? root.style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.style.colorScheme = isDark ? "light" : "dark";
  localStorage.setItem("sluice-theme", root.style.colorScheme);
  pollServer();
};
getElement("sign-out").onclick = () => {
  storeToken("");
  location.reload();
};
addEventListener("unhandledrejection", ({ reason }) => showToast(String(reason), "error"));
addEventListener("hashchange", pollServer);
document.addEventListener(REFRESH_EVENT, pollServer);
document.addEventListener("visibilitychange", () => getElement("tabs").hasChildNodes() && pollServer());
pollServer();
