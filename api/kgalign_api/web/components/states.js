// Loading, empty and failed, each saying what to do next.

import { key } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { refresh } from "../lib/route.js";

export const empty = (title, advice, ...actions) =>
  h("div.empty", h("h2", title), h("p", advice), actions.length > 0 && h("div.row", actions));

export const notice = (kind, ...content) =>
  h(`div.notice.${kind}`, { role: kind === "bad" ? "alert" : "note" }, ...content);

export function failure(error, ...advice) {
  return error.status === 401 ? keyForm() : notice("bad", h("p", error.message), ...advice);
}

function keyForm() {
  const input = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  const onsubmit = (event) => {
    event.preventDefault();
    key.set(input.value.trim());
    refresh();
  };
  return h(
    "form.card.narrow",
    { onsubmit },
    h("h2", "This service needs a key"),
    key.get() && notice("bad", "That key was not accepted."),
    h(
      "p.muted",
      "Its operator makes one with ",
      h("code", "kgalign keys create"),
      ". This tab keeps it until it is closed.",
    ),
    h("label.field", h("span", "API key"), input),
    h("div.row", h("button.primary", "Continue")),
  );
}

/** A place for what `load(make)` gives. Only the latest load is shown. */
export function slot(make) {
  const element = h("div.slot");
  let latest;
  element.load = async (make) => {
    const turn = (latest = {});
    element.ariaBusy = "true";
    if (!element.hasChildNodes()) fill(element, h("p.loading", { role: "status" }, "Loading…"));
    const content = await Promise.resolve()
      .then(make)
      .catch((error) => {
        const again = h(
          "button",
          { type: "button", onclick: () => element.load(make) },
          "Try again",
        );
        return failure(error, h("div.row", again, h("a", { href: "#/" }, "All jobs")));
      });
    if (turn !== latest) return;
    fill(element, content);
    element.ariaBusy = null;
  };
  if (make) element.load(make);
  return element;
}

/** A button that does one thing at a time, and shows in `messages` why it failed. */
export function action(selector, label, messages, act) {
  const button = h(selector, { type: "button" }, label);
  button.onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    fill(messages);
    try {
      await act();
    } catch (error) {
      fill(messages, failure(error));
    }
    button.ariaBusy = null;
  };
  return button;
}

/** Adds a page to `list` at each click. `page(cursor)` gives `{nodes, next}`. */
export function more(list, next, page) {
  const messages = h("div");
  const button = action("button", "Show more", messages, async () => {
    const added = await page(next);
    list.append(...added.nodes);
    added.nodes[0]?.querySelector("a, button")?.focus({ preventScroll: true });
    next = added.next;
    element.hidden = next === null;
  });
  const element = h("div.more", { hidden: next === null }, button, messages);
  return element;
}
