// Addresses. All that a view needs to survive a reload is after the `#`.

export function queryString(parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export function current() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path: path.split("/"), query: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

export const address = (path, parameters) => `#/${path}${queryString(parameters)}`;

export const jobAddress = (id, view, parameters) =>
  address(view ? `jobs/${id}/${view}` : `jobs/${id}`, parameters);

export const otherSide = (side) => (side === "source" ? "target" : "source");

export const pairAddress = (id, side, entity, other) =>
  jobAddress(id, "pair", { [side]: entity, [otherSide(side)]: other });

/** Note a view's state in the address, without showing the view afresh. */
export function remember(changes) {
  const { path, query } = current();
  history.replaceState(null, "", address(path.join("/"), { ...query, ...changes }));
}

export const refresh = () => dispatchEvent(new Event("refresh"));
