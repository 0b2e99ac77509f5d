/** @import { ValidationError, Status } from "./types.d.ts" */
/** @import { Child } from "./dom.js" */
import { deleteEdits } from "./actions.js";
import { createButton, h } from "./dom.js";

/**
 * Creates the banners for conditions that affect the whole page, such as an outage or an invalid configuration.
 * @param {Status} status
 */
export function createNotices({
  enabled,
  faults: errors,
  cluster,
  storeProblem,
  setAside: quarantinedEdits,
  removed,
  editable,
}) {
  return [
    !enabled && createNotice("error", "Sluice is disabled.", "While sluice.enabled is false, no rule is active."),
    errors.length > 0 &&
      createNotice(
        "error",
        "The configuration is invalid.",
        "The last valid rules remain active.",
        createErrorList(errors),
      ),
    cluster?.up === false &&
      createNotice(
        "error",
        "The cluster store is unavailable.",
        `Cluster rules apply their on-outage policy, and edits are rejected until it recovers. ${cluster.problem ?? ""}`,
      ),
    storeProblem && cluster?.up !== false && createNotice("error", "The stored edits cannot be read.", storeProblem),
    quarantinedEdits.map(({ id, keys: properties, faults: errors }) =>
      createNotice(
        "warning",
        `The edit of “${id}” is quarantined.`,
        h(
          "code",
          {},
          Object.entries(properties)
            .map(([name, value]) => `${name}=${value}`)
            .join("; "),
        ),
        " is not valid for this application. ",
        createButton("Delete it", () => deleteEdits(id, `The edit of “${id}” is deleted.`), { class: "small" }),
        createErrorList(errors),
      ),
    ),
    removed.map((id) =>
      createNotice(
        "",
        `An edit has removed the configured rule “${id}”.`,
        createButton("Restore it", () => deleteEdits(id, `“${id}” is reverted to its configuration.`), {
          class: "small",
        }),
      ),
    ),
    !editable &&
      createNotice("", "Read only.", "Set sluice.console.store to a file, so that edits persist across restarts."),
  ];
}

/**
 * @param {string} severity
 * @param {string} headline
 * @param {...Child} details
 */
function createNotice(severity, headline, ...details) {
  return h(
    "div",
    { class: `notice ${severity}`, role: severity ? "alert" : null },
    h("strong", {}, headline),
    " ",
    details,
  );
}

/** @param {ValidationError[]} errors */
function createErrorList(errors) {
  const items = errors.map(({ key, origin, message }) =>
    h("li", {}, h("code", {}, key), origin && ` (${origin})`, `: ${message}`),
  );
  return h("ul", {}, items);
}
