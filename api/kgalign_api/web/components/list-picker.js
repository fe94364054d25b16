// The optional files of a job: known links, and the truth to measure against.

import { h } from "../lib/dom.js";
import { dropZone } from "./drop-zone.js";
import { card, folded } from "./parts.js";
import { settingsForm } from "./settings-form.js";

const LISTS = {
  seeds: ["Seeds", "Links that you already know"],
  gold: ["Gold links", "Only to measure accuracy"],
  dangling_source: ["Dangling source ids", "Only to measure"],
  dangling_target: ["Dangling target ids", "Only to measure"],
};
const READING = [
  "encoding",
  "delimiter",
  "quote",
  "header",
  "label_column",
  "sheet",
  "skip_bad_lines",
];

/** `inherited` are an earlier job's files, which stay unless others are dropped. */
export function listPicker(readingSchema, inherited) {
  const zones = Object.entries(LISTS).map(([part, [label, hint]]) => {
    const kept = inherited.find((file) => file.part === part);
    return [part, dropZone(label, kept ? `${kept.name}, as before` : hint)];
  });
  const reading = settingsForm(readingSchema.properties);
  const element = card(
    "Links (optional)",
    h(
      "p.muted",
      "Graphs with names or values need no seeds. A links file has a source id and a target id to a row.",
    ),
    h(
      "div.lists",
      zones.map(([, zone]) => zone),
    ),
    folded("Reading settings for these files", reading.grid(READING)),
  );
  element.give = (part, files) => new Map(zones).get(part).give(files);
  element.parts = () => zones.flatMap(([part, zone]) => zone.files.map((file) => [part, file]));
  element.config = () => Object.fromEntries(element.parts().map(([part]) => [part, reading.get()]));
  return element;
}
