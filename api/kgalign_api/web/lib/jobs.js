// What several views need to know of a job.

import { get, post } from "./api.js";

export const SIDES = ["source", "target"];
export const RANKINGS = {
  final: "Final (after assignment)",
  normalised: "Normalised (the paper’s inference)",
  plain: "Plain (nearest neighbours)",
};

export const isUnfinished = (job) => ["queued", "running"].includes(job.state);
export const hasGold = (job) => Object.keys(job.metrics ?? {}).length > 0;
export const hasProjection = (job) => job.artifacts.some(({ name }) => name === "projection.npy");
export const methodOf = (job) => job.summary?.method ?? job.config.method;
export const shortId = (job) => job.id.slice(-6);
export const graphName = (graph) => graph.files.map((file) => file.name).join(", ");

/** For items with `source` and `target` ids, a function from a side and an id to a labelled node. */
export async function labelsOf(job, items) {
  const lookUp = async (side) => {
    const entities = items
      .map((item) => item[side])
      .filter(Boolean)
      .slice(0, 1000);
    const found = entities.length
      ? await post(`jobs/${job.id}/alignments/lookup`, { entities, side, k: 1 })
      : { items: [] };
    return [side, new Map(found.items.map((answer) => [answer.entity, answer]))];
  };
  const known = Object.fromEntries(await Promise.all(SIDES.map(lookUp)));
  return (side, entity) => known[side].get(entity) ?? { entity };
}

const names = new Map();

/** A job is known by its graphs' files. */
export async function titleOf(job) {
  const both = SIDES.map(async (side) => {
    const id = job[`${side}_id`];
    if (!names.has(id))
      names.set(
        id,
        get(`graphs/${id}`).then(graphName, () => side),
      );
    return names.get(id);
  });
  return [...new Set(await Promise.all(both))].join(" ↔ ");
}
