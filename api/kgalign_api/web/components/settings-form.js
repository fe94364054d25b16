// Fields made from the properties of a JSON schema. An empty field leaves its setting out.

import { h } from "../lib/dom.js";
import { settingText } from "../lib/format.js";

function control(schema) {
  const kind = schema.anyOf?.[0] ?? schema;
  const options =
    kind.type === "boolean" ? [true, false] : (kind.enum ?? (kind.const && [kind.const]));
  if (options) {
    const items = options.map((option) => h("option", String(option)));
    const read = (text) => options.find((option) => String(option) === text);
    return [h("select", h("option", { value: "" }, "default"), items), read];
  }
  if (["integer", "number"].includes(kind.type)) {
    const limits = {
      min: kind.minimum,
      max: kind.maximum,
      step: kind.type === "number" ? "any" : 1,
    };
    return [h("input", { type: "number", placeholder: "default", ...limits }), Number];
  }
  if (kind.type === "array") {
    const read = (text) => text.split("\n").filter(Boolean);
    return [h("textarea", { rows: 2, placeholder: "one to a line" }), read];
  }
  return [h("input", { placeholder: "default" }), kind.type === "object" ? JSON.parse : String];
}

function field(name, schema) {
  const [input, read] = control(schema);
  const description = (schema.description ?? "").split("`");
  input.ariaLabel = name;
  return {
    element: h(
      "label.field",
      h("span", h("code", name)),
      input,
      h(
        "small",
        description.map((text, place) => (place % 2 ? h("code", text) : text)),
      ),
    ),
    set(value) {
      input.value = Array.isArray(value) ? value.join("\n") : settingText(value ?? "");
    },
    get() {
      try {
        if (!input.checkValidity()) throw new Error(input.validationMessage);
        return input.value === "" ? undefined : read(input.value);
      } catch (error) {
        throw new Error(`${name}: ${error.message}`);
      }
    },
  };
}

export function settingsForm(properties) {
  const fields = Object.entries(properties).map(([name, schema]) => [name, field(name, schema)]);
  const isDefault = (name, value) => settingText(value) === settingText(properties[name].default);
  const form = {
    grid: (names = Object.keys(properties)) =>
      h(
        "div.fields",
        fields.filter(([name]) => names.includes(name)).map(([, { element }]) => element),
      ),
    /** A preset has defaults of its own, which only the service knows. */
    set(values) {
      for (const [name, { set }] of fields) {
        set(name in values || values.preset ? values[name] : properties[name].default);
      }
    },
    /** The settings that were changed. */
    get() {
      const given = fields
        .map(([name, { get }]) => [name, get()])
        .filter(([, v]) => v !== undefined);
      const preset = given.some(([name]) => name === "preset");
      return Object.fromEntries(given.filter(([name, value]) => preset || !isDefault(name, value)));
    },
  };
  form.set({});
  return form;
}
