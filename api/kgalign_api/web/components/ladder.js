// Where to draw two neighbourhoods: each graph fans in from its side, and linked nodes share a row.

const INSET = [0, 0.4, 0.52, 0.6, 0.66, 0.7];

const descendants = (node) => node.children.flatMap((child) => [child, ...descendants(child)]);

/** Gives each node under the roots an `x` from -1 to 1 and a `y`, and returns the number of rows. */
export function layOut(roots, partnerOf, narrow) {
  const [sources, targets] = [roots.source, roots.target].map((root) => (root ? descendants(root) : []));
  const unplaced = new Set(targets);
  const rows = sources.map((source) => {
    const partner = partnerOf(source);
    return { source, target: unplaced.delete(partner) ? partner : undefined };
  });
  for (const target of unplaced) {
    const after = rows.findIndex((row) => row.target === target.parent);
    const free = rows.find((row, place) => place > after && !row.target && (after < 0 || row.source.depth > 1));
    if (free) free.target = target;
    else rows.splice(after < 0 ? rows.length : after + 1, 0, { target });
  }
  rows.splice(Math.floor(rows.length / 2), 0, roots);
  rows.forEach((row, y) => {
    for (const [node, sign] of [[row.source, -1], [row.target, 1]]) {
      if (!node) continue;
      const inset = INSET[Math.min(node.depth, INSET.length - 1)] * (narrow ? 0.45 : 1);
      Object.assign(node, { x: sign * (1 - inset), y });
    }
  });
  return rows.length;
}
