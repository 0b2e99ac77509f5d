/** @import { RuleProperties } from "./types.d.ts" */
import { getRulePath, sendRequest } from "./api.js";
import { getElement, h, renderChildren } from "./dom.js";

export const REFRESH_EVENT = "refreshrequest";

const TOAST_DURATION_MILLIS = { success: 4000, error: 12_000 };

let toastTimerId = 0;

/**
 * @param {string} text
 * @param {"success" | "error"} severity
 */
export function showToast(text, severity = "success") {
  renderChildren(getElement("toast"), h("p", { class: severity }, text));
  clearTimeout(toastTimerId);
  toastTimerId = setTimeout(() => renderChildren(getElement("toast")), TOAST_DURATION_MILLIS[severity]);
}

/** Refreshes the page without waiting for the next poll. */
export function requestRefresh() {
  document.dispatchEvent(new Event(REFRESH_EVENT));
}

/**
 * Shows the result of `request` in a toast, then refreshes the page.
 * @param {Promise<unknown>} request
 * @param {string} successMessage
 */
async function reportResult(request, successMessage) {
  try {
    await request;
    showToast(successMessage);
  } catch (error) {
    showToast(/** @type {Error} */ (error).message, "error");
  }
  requestRefresh();
}

/**
 * @param {"PUT" | "PATCH"} method
 * @param {string} ruleId
 * @param {RuleProperties} properties
 * @param {string} successMessage
 */
export function editRule(method, ruleId, properties, successMessage) {
  return reportResult(sendRequest(method, getRulePath(ruleId), {}, properties), successMessage);
}

/**
 * @param {string} ruleId
 * @param {string} successMessage
 */
export function deleteEdits(ruleId, successMessage) {
  return reportResult(sendRequest("DELETE", getRulePath(ruleId)), successMessage);
}

/**
 * @param {string} ruleId
 * @param {{ key?: string, handle?: string }} bannedKey
 */
export function liftBan(ruleId, { key, handle }) {
  return reportResult(sendRequest("POST", "pardons", {}, { rule: ruleId, handle }), `${key} is no longer banned.`);
}
