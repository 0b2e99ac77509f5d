import { requestRefresh } from "./actions.js";
import { hasToken, storeToken } from "./api.js";
import { h } from "./dom.js";

/** @param {{ token: boolean, role: boolean }} methods the authentication methods that are configured */
export function createSignInForm(methods) {
  const wasTokenRejected = hasToken();
  storeToken("");
  const tokenInput = h("input", { id: "token", type: "password", autocomplete: "current-password", required: true });
  const form = h(
    "form",
    { class: "card sign-in" },
    h("h1", {}, "Sign in"),
    methods.token && [
      h("label", { for: "token" }, "Token"),
      tokenInput,
      wasTokenRejected && h("p", { class: "validation-error", role: "alert" }, "The token is invalid."),
      h(
        "p",
        { class: "hint" },
        "The value of ",
        h("code", {}, "sluice.console.token"),
        ". It is stored for this browser tab only.",
      ),
      h("button", { class: "primary" }, "Sign in"),
    ],
    methods.role && h("a", { class: "button", href: "sign-in" }, "Use the application’s login"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    storeToken(tokenInput.value.trim());
    requestRefresh();
  };
  return form;
}
