// Values as people read them.

const NONE = "–";

export const count = (number) => number.toLocaleString("en");
export const counted = (number, one, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;
export const signedNumber = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(1)}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const clipped = (text, most) =>
  [...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text;

/** Only certainty is shown as 0% or 100%. */
export function percent(share) {
  if (share === null || share === undefined) return NONE;
  if (share === 0 || share === 1) return `${share * 100}%`;
  if (share < 0.001) return "<0.1%";
  return share > 0.999 ? ">99.9%" : `${(share * 100).toFixed(1)}%`;
}

export function duration(seconds) {
  if (seconds < 90) return `${seconds < 10 ? Number(seconds.toFixed(1)) : Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const runTime = ({ started_at: began, finished_at: ended }) =>
  began && ended ? duration((new Date(ended) - new Date(began)) / 1000) : NONE;

export const moment = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 3);
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** The end of an IRI. Other text stays whole. */
export function short(id) {
  const ending = /^https?:\/\/\S*[/#]([^/#\s]+)$/.exec(id)?.[1];
  try {
    return ending ? decodeURIComponent(ending) : id;
  } catch {
    return ending;
  }
}

export const nameOf = (node) => node.label || short(node.entity ?? node.id);
export const relationName = (name) =>
  name[0] === "^" ? `←\u00a0${short(name.slice(1))}` : short(name);
export const pathName = (path) => path.map(relationName).join(" › ");
export const settingText = (value) =>
  value === undefined ? NONE : typeof value === "string" ? value : JSON.stringify(value);

const METRICS = {
  hits1: "Hits@1",
  hits10: "Hits@10",
  mrr: "MRR",
  f1: "F1",
  ece: "calibration error",
  auroc: "AUROC",
};
export const metricName = (name) =>
  capital(
    name
      .split("_")
      .map((word) => METRICS[word] ?? word)
      .join(" "),
  );
const COUNTS = ["broken", "unjudged_matches"];
export const metricText = (name, value) => value?.toFixed(COUNTS.includes(name) ? 0 : 3) ?? NONE;
