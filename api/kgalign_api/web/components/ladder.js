// Where to draw two neighbourhoods: each graph fans in from its side, and linked nodes share a row.

const INSET = [0, 0.3, 0.42, 0.5, 0.56, 0.6];
const ROOMY = 700;

const descendants = (node) => node.children.flatMap((child) => [child, ...descendants(child)]);

/** Gives each node under the roots `x` and `labelX` from -1 to 1, and a row `y`. Returns the rows’ number. */
export function layOut(roots, partnersOf, width) {
  const [sources, targets] = [roots.source, roots.target].map((root) =>
    root ? descendants(root) : [],
  );
  const unplaced = new Set(targets);
  const rows = sources.map((source) => {
    return { source, target: partnersOf(source).find((partner) => unplaced.delete(partner)) };
  });
  for (const target of unplaced) {
    const after = rows.findIndex((row) => row.target === target.parent);
    const free = rows.find(
      (row, place) => place > after && !row.target && (after < 0 || row.source.depth > 1),
    );
    if (free) free.target = target;
    else rows.splice(after < 0 ? rows.length : after + 1, 0, { target });
  }
  const ordered = withRoots(rows, roots);
  ordered.forEach((row, y) => {
    for (const [node, sign] of [
      [row.source, -1],
      [row.target, 1],
    ]) {
      if (!node) continue;
      const at = (depth) =>
        1 - INSET[Math.min(depth, INSET.length - 1)] * Math.min(width / ROOMY, 1);
      Object.assign(node, {
        x: sign * at(node.depth),
        labelX: sign * (at(node.depth || 1) - 18 / width),
        y,
      });
    }
  });
  return ordered.length;
}

/** The roots go near the middle, between two branches, with the nodes that they are linked to. */
function withRoots(rows, roots) {
  const isTied = (row) =>
    [
      [row.source, roots.target],
      [row.target, roots.source],
    ].some(
      ([node, root]) =>
        node && root && !node.children.length && [root.match, root.gold].includes(node.id),
    );
  const rest = rows.filter((row) => !isTied(row));
  const half = Math.floor(rest.length / 2);
  const middle = rest.findLastIndex(
    (row, place) => place <= half && (row.source ?? row.target).depth === 1,
  );
  return rest.toSpliced(Math.max(middle, 0), 0, roots, ...rows.filter(isTied));
}
