// Files by dropping or choosing.

import { fill, h } from "../lib/dom.js";
import { size } from "../lib/format.js";

/** `give(files)` acts as a drop does, and `files` holds the last. */
export function dropZone(label, hint, { multiple = false, onFiles } = {}) {
  const input = h("input.unseen", { type: "file", multiple, "aria-label": label });
  const chosen = h("small", hint);
  const clear = h(
    "button.quiet",
    { type: "button", hidden: true, "aria-label": `Clear ${label}` },
    "×",
  );
  const zone = h("div.drop", h("label", input, h("strong", label), chosen), clear);

  zone.files = [];
  zone.show = (files) => {
    zone.files = multiple ? [...files] : [...files].slice(0, 1);
    fill(chosen, zone.files.map((file) => `${file.name} (${size(file.size)})`).join(", ") || hint);
    clear.hidden = !zone.files.length;
    zone.classList.toggle("filled", !clear.hidden);
    // Otherwise choosing the same file again, once mended, would be no change.
    input.value = "";
  };
  zone.give = (files) => {
    zone.show(files);
    return onFiles?.(zone.files);
  };
  input.onchange = () => zone.give(input.files);
  clear.onclick = () => {
    zone.give([]);
    input.focus();
  };
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = ({ dataTransfer: { files } }) => {
    zone.classList.remove("over");
    if (files.length) zone.give(files);
  };
  return zone;
}
