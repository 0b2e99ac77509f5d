/** @import { Problem } from "./types.d.ts" */

// Includes the path because several applications, each with its own console, can share an origin.
const TOKEN_STORAGE_KEY = `sluice-token:${location.pathname}`;
const REQUEST_TIMEOUT_MILLIS = 20_000;

/** A response whose status is not 2xx. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {Problem} problem
   */
  constructor(status, problem) {
    super(problem.detail);
    this.status = status;
    this.problem = problem;
  }
}

/** @param {string} token the empty string signs out */
export function storeToken(token) {
  sessionStorage.setItem(TOKEN_STORAGE_KEY, token);
}

export function hasToken() {
  return Boolean(sessionStorage.getItem(TOKEN_STORAGE_KEY));
}

/**
 * @template T
 * @param {string} method
 * @param {string} path relative to `api/`
 * @param {Record<string, string>} query parameters with an empty value are omitted
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function sendRequest(method, path, query = {}, body = undefined) {
  const parameters = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const response = await fetch(`api/${path}?${parameters}`, {
    method,
    // An application's JWT validation would reject the token in Authorization before the console received it.
    headers: {
      "Sluice-Token": encodeURIComponent(sessionStorage.getItem(TOKEN_STORAGE_KEY) ?? ""),
      "Content-Type": "application/json",
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MILLIS),
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({ detail: `The server returned HTTP ${response.status}.` }));
    throw new ApiError(response.status, problem);
  }
  return response.json();
}

/**
 * @template T
 * @param {string} path relative to `api/`
 * @param {Record<string, string>} query
 * @returns {Promise<T>}
 */
export function getJson(path, query = {}) {
  return sendRequest("GET", path, query);
}

/** @param {string} ruleId */
export function getRulePath(ruleId) {
  return `rules/${encodeURIComponent(ruleId)}`;
}
