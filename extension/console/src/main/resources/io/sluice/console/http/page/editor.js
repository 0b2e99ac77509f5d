/** @import { PropertyDefinition, RuleProperties, RuleState, ValidationError } from "./types.d.ts" */
import { requestRefresh, showToast } from "./actions.js";
import { ApiError, getJson, getRulePath, sendRequest } from "./api.js";
import { createButton, h, renderChildren } from "./dom.js";

/** @typedef {Pick<ValidationError, "field" | "message">} FieldError */
/** @typedef {ReturnType<typeof createField>} Field */

const VALIDATION_DEBOUNCE_MILLIS = 500;
const TTL_LABELS = {
  "": "until reverted",
  "5min": "for 5 minutes",
  "30min": "for 30 minutes",
  "2h": "for 2 hours",
  "1d": "for a day",
};

/**
 * Opens the editor dialog for `rule`, or for a new rule with the given `id` and `properties`. The fields are generated
 * from the server's property definitions, and the server validates the input while the user types.
 * @param {{ rule?: RuleState, id?: string, properties?: RuleProperties }} options
 */
export async function openEditor({ rule, id = rule?.id ?? "", properties = {} }) {
  /** @type {[PropertyDefinition[], Record<string, RuleProperties>]} */
  const [definitions, activeRules] = await Promise.all([getJson("key-table"), rule ? {} : getJson("rules")]);
  // An input element strips line breaks from its value, which must not count as a change.
  const originalValues = Object.fromEntries(
    rule?.settings.map(({ key, value }) => [key, value.replace(/[\r\n]/g, "")]) ?? [],
  );

  const idField = createField(
    { name: "id", meaning: "Letters, digits, - and _", example: "orders", choices: [] },
    id,
    "",
  );
  /** @type {Map<string, Field>} */
  const fields = new Map();
  const fieldList = h("div", { class: "fields" }, !rule && idField.element);
  const propertySelect = h("select", { "aria-label": "Property to add" });
  const addButton = createButton("Add property", () =>
    (propertySelect.value ? addField(propertySelect.value, "").input : propertySelect).focus(),
  );
  const ttlSelect = h(
    "select",
    { id: "ttl" },
    ...Object.entries(TTL_LABELS).map(([value, label]) => h("option", { value }, label)),
  );
  const formErrors = h("div", { role: "alert" });
  const cancelButton = createButton("Cancel", () => dialog.close());
  const saveButton = h("button", { class: "primary" }, "Save");
  const form = h(
    "form",
    {},
    h("h2", { id: "editor-title" }, rule ? `Edit “${id}”` : "New rule"),
    h("div", { class: "body" }, fieldList, h("div", { class: "toolbar" }, propertySelect, addButton), formErrors),
    h(
      "footer",
      {},
      h("label", { for: "ttl" }, "Keep"),
      ttlSelect,
      h("div", { class: "actions" }, cancelButton, saveButton),
    ),
  );
  const dialog = h("dialog", { "aria-labelledby": "editor-title" }, form);

  /**
   * @param {string} property
   * @param {string} value
   */
  function addField(property, value) {
    const definition = definitions.find(({ name }) => name === property) ?? {
      name: property,
      meaning: "",
      example: "",
      choices: [],
    };
    const field = createField(definition, value, rule?.settings.find(({ key }) => key === property)?.origin ?? "");
    fields.set(property, field);
    fieldList.append(field.element);
    const unusedDefinitions = definitions.filter(({ name }) => !fields.has(name));
    const optionGroups = [...Map.groupBy(unusedDefinitions, ({ group }) => group)].map(([label, members]) =>
      h("optgroup", { label }, ...members.map(({ name }) => h("option", {}, name))),
    );
    propertySelect.replaceChildren(h("option", { value: "" }, "Choose a property…"), ...optionGroups);
    return field;
  }

  /** Only changed properties are sent, so that the others keep following the configuration. */
  function getChangedProperties() {
    const entries = [...fields].map(([property, { input }]) => [property, input.value.trim()]);
    return Object.fromEntries(entries.filter(([property, value]) => value !== (originalValues[property] ?? "")));
  }

  let latestSequenceNumber = 0;

  /**
   * Sends the edit and shows its validation errors, unless a later submission has started.
   * @param {boolean} dryRun
   * @returns {Promise<boolean>} whether the edit is valid
   */
  async function submitEdit(dryRun) {
    const sequenceNumber = ++latestSequenceNumber;
    const ruleId = idField.input.value.trim();
    /** @type {FieldError[]} */
    let errors = [];
    if (!ruleId) {
      errors = dryRun ? [] : [{ field: "id", message: "The rule id is required." }];
    } else if (ruleId !== id && Object.hasOwn(activeRules, ruleId)) {
      errors = [{ field: "id", message: `Rule “${ruleId}” already exists. Edit that rule, or choose another id.` }];
    } else if (!dryRun || Object.keys(getChangedProperties()).length > 0) {
      const query = { ttl: ttlSelect.value, "dry-run": dryRun ? "true" : "" };
      errors = await sendRequest(rule ? "PATCH" : "PUT", getRulePath(ruleId), query, getChangedProperties()).then(
        () => [],
        toFieldErrors,
      );
    }
    if (sequenceNumber === latestSequenceNumber) {
      showErrors(errors);
    }
    return errors.length === 0;
  }

  /** @param {FieldError[]} errors */
  function showErrors(errors) {
    const visibleFields = new Map(rule ? fields : [["id", idField], ...fields]);
    for (const [property, { setErrors }] of visibleFields) {
      setErrors(errors.filter(({ field }) => field === property).map(({ message }) => message));
    }
    const unmatchedErrors = errors.filter(({ field = "" }) => !visibleFields.has(field));
    renderChildren(
      formErrors,
      ...unmatchedErrors.map(({ field, message }) =>
        h("p", { class: "validation-error" }, field && `${field}: `, message),
      ),
    );
  }

  let debounceTimerId = 0;
  fieldList.oninput = () => {
    clearTimeout(debounceTimerId);
    debounceTimerId = setTimeout(() => submitEdit(true), VALIDATION_DEBOUNCE_MILLIS);
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    clearTimeout(debounceTimerId);
    if (rule && Object.keys(getChangedProperties()).length === 0) {
      dialog.close();
      return;
    }
    saveButton.disabled = true;
    const isSaved = await submitEdit(false);
    saveButton.disabled = false;
    if (isSaved) {
      dialog.close();
      showToast(`“${idField.input.value.trim()}” is saved and active.`);
      requestRefresh();
    } else {
      /** @type {HTMLElement | null} */ (form.querySelector("[aria-invalid=true]"))?.focus();
    }
  };
  dialog.onclose = () => {
    clearTimeout(debounceTimerId);
    dialog.remove();
  };

  for (const [property, value] of Object.entries({ ...originalValues, ...properties })) {
    addField(property, value);
  }
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {Error} error
 * @returns {FieldError[]}
 */
function toFieldErrors(error) {
  const validationErrors = error instanceof ApiError ? error.problem.faults : undefined;
  return validationErrors?.map(({ key, field = key, message }) => ({ field, message })) ?? [{ message: error.message }];
}

/**
 * @param {PropertyDefinition} definition
 * @param {string} value
 * @param {string} origin
 */
function createField({ name, meaning, example, choices }, value, origin) {
  const id = `field-${name}`;
  const input = h("input", {
    id,
    value,
    placeholder: example && `such as ${example}`,
    list: choices.length > 0 && `${id}-choices`,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    "aria-describedby": `${id}-errors ${id}-description`,
  });
  const errorList = h("div", { id: `${id}-errors`, "aria-live": "polite" });
  const element = h(
    "div",
    { class: "field" },
    h("label", { for: id }, name),
    h(
      "div",
      {},
      input,
      h("datalist", { id: `${id}-choices` }, ...choices.map((choice) => h("option", {}, choice))),
      errorList,
      h(
        "p",
        { id: `${id}-description`, class: "hint" },
        meaning,
        origin && h("span", { class: "origin" }, `From ${origin}`),
      ),
    ),
  );

  /** @param {string[]} messages */
  function setErrors(messages) {
    input.ariaInvalid = String(messages.length > 0);
    renderChildren(errorList, ...messages.map((message) => h("p", { class: "validation-error" }, message)));
  }

  return { element, input, setErrors };
}
