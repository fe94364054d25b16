// A method and its settings, the shared ones apart from the model's own.

import { fill, h } from "../lib/dom.js";
import { remember } from "../lib/route.js";
import { choice, folded } from "./parts.js";
import { settingsForm } from "./settings-form.js";

const isNeural = (method) => "epochs" in method.settings.properties;

/** `methods` is the reply of `GET /methods`. `config()` gives what to submit. */
export function methodPicker(methods, initial) {
  const byName = new Map(methods.items.map((method) => [method.name, method]));
  const neural = methods.items.filter(isNeural);
  const [description, suggestions, groups] = [h("p.muted"), h("div"), h("div.stack")];
  let method, form;

  function choose(name, values) {
    method = byName.get(name) ?? methods.items[0];
    const { method: _, ...properties } = method.settings.properties;
    form = settingsForm(properties);
    form.set(values);
    const names = Object.keys(properties).filter((name) => !methods.shared.includes(name));
    const training = names.filter(
      (name) => isNeural(method) && neural.every(({ settings }) => name in settings.properties),
    );
    const own = names.filter((name) => !training.includes(name));
    const sets = Object.keys(method.suggested).map((title) => [title, title]);
    const suggest = (title) => form.set(method.suggested[title] ?? values);
    fill(description, method.description);
    fill(
      suggestions,
      sets.length > 0 &&
        choice("Suggested settings", { "": "Choose…", ...Object.fromEntries(sets) }, "", suggest),
    );
    fill(
      groups,
      folded("Shared by all methods", form.grid(methods.shared)),
      training.length > 0 && folded("Shared by the neural models", form.grid(training)),
      own.length > 0 && folded(`Specific to ${method.name}`, form.grid(own)),
    );
  }

  choose(initial.method, initial);
  groups.onchange = ({ target }) =>
    target.ariaLabel === "preset" && form.set({ preset: target.value });
  const options = Object.fromEntries([...byName.keys()].map((name) => [name, name]));
  const picker = choice("Method", options, method.name, (name) => {
    choose(
      name,
      Object.fromEntries(methods.shared.filter((n) => n in initial).map((n) => [n, initial[n]])),
    );
    remember({ method: name });
  });
  const element = h("div.stack", h("div.toolbar", picker, suggestions), description, groups);
  element.config = () => ({ method: method.name, ...form.get() });
  return element;
}
