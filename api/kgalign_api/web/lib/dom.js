// Elements from plain values. Strings become text nodes, so nothing is ever parsed as HTML.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("a.button", {href}, "text")`. Properties are optional; those with a hyphen are attributes. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  element.classList.add(...classes);
  element.append(...present(children));
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

export function setTitle(text) {
  document.title = `${text} · kgalign`;
}
