// The pairs most worth a look, one at a time, decided by keyboard.

import { decisionList, pastTense } from "../components/decisions.js";
import { evidenceCard } from "../components/evidence.js";
import { factsSideBySide, neighbourhoods } from "../components/facts.js";
import { card, name } from "../components/parts.js";
import { action, empty, failure, slot } from "../components/states.js";
import { all, download, get, post, remove, upload } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { capital, counted, nameOf, percent } from "../lib/format.js";
import { jobAddress, remember } from "../lib/route.js";

const [CANDIDATES, FACTS] = [5, 15];

export default async function review({ job, query, signal }) {
  const path = `jobs/${job.id}`;
  const decisions = await all(`${path}/decisions`);
  const [stage, messages, history, status] = [
    slot(),
    h("div"),
    slot(),
    h("p.muted.grow", { role: "status" }),
  ];
  const cursorOf = new Map();
  let [cursor, shown, busy] = [query.cursor, null, false];

  /** Keys are ignored until a step has ended, so that nobody decides on a pair not yet seen. */
  const step =
    (act) =>
    async (...values) => {
      if (busy) return;
      busy = true;
      stage.ariaBusy = "true";
      fill(messages);
      try {
        await act(...values);
      } catch (error) {
        fill(messages, failure(error));
      }
      busy = false;
      stage.ariaBusy = null;
    };

  async function show(place = 0) {
    if (signal.aborted) return;
    shown = null;
    remember({ cursor });
    history.load(() => decisionList(job, decisions, undo));
    await stage.load(async () => {
      const {
        items: [answer],
        next,
      } =
        cursor === null
          ? { items: [] }
          : await get(`${path}/review`, { cursor, limit: 1, k: CANDIDATES });
      if (!answer) return finished();
      const pair = { source: answer.entity, target: answer.candidates[place]?.entity };
      const both = await neighbourhoods(job, pair, FACTS);
      shown = { answer, next, pair };
      const evidence =
        pair.target && slot(async () => evidenceCard(job, await get(`${path}/explanation`, pair)));
      return [question(answer, place), factsSideBySide(job, both), evidence];
    });
    if (document.activeElement === document.body)
      stage.querySelector("h2")?.focus({ preventScroll: true });
  }

  function finished() {
    const restart =
      cursor !== undefined &&
      h(
        "button",
        { onclick: step(() => show((cursor = undefined))) },
        "Go back to the skipped pairs",
      );
    return h(
      "div.card",
      empty(
        "Nothing more to review",
        "Run again with your decisions, so that they settle their neighbours too.",
        restart,
      ),
    );
  }

  const choose = step((place) => shown?.answer.candidates[place] && show(place));
  const question = (answer, chosen) =>
    h(
      "section.card.question",
      h(
        "h2",
        { tabIndex: -1 },
        "Is ",
        h("span.source", name(answer)),
        " the same as ",
        h("span.target", name(answer.candidates[chosen] ?? { label: "any entity" })),
        "?",
      ),
      h(
        "div.row.choices",
        answer.candidates.map((candidate, place) =>
          h(
            "button",
            { onclick: () => choose(place), "aria-pressed": place === chosen },
            h("kbd", place + 1),
            name(candidate),
            h("small", percent(candidate.probability)),
          ),
        ),
        h("span.muted", h("small", `No counterpart: ${percent(answer.dangling_probability)}`)),
      ),
    );

  const decide = step(async (decision) => {
    if (!shown) return;
    const { pair, answer } = shown;
    const made = await post(`${path}/decisions`, {
      decision,
      ...(decision === "dangling" ? { source: pair.source } : pair),
    });
    decisions.push(made);
    cursorOf.set(made.number, cursor);
    fill(
      status,
      `${capital(pastTense(decision))}: ${nameOf(answer)}. ${counted(decisions.length, "decision")} so far.`,
    );
    await show();
  });
  const skip = step(() => {
    if (!shown) return;
    cursor = shown.next;
    return show();
  });
  const undo = step(async (made = decisions.findLast(({ inherited }) => !inherited)) => {
    if (!made) return fill(status, "There is nothing to undo.");
    await remove(`${path}/decisions/${made.number}`);
    decisions.splice(decisions.indexOf(made), 1);
    cursor = cursorOf.get(made.number);
    fill(status, `Undone. ${counted(decisions.length, "decision")} so far.`);
    await show();
  });

  const commands = {
    a: ["Accept", () => decide("accept")],
    r: ["Reject", () => decide("reject")],
    d: ["Dangling", () => decide("dangling"), "The source entity has no counterpart at all"],
    s: ["Skip", skip],
    u: ["Undo", () => undo()],
  };
  const onKey = (event) => {
    if (
      event.repeat ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      event.target.matches("input")
    )
      return;
    if (/^[1-9]$/.test(event.key)) choose(event.key - 1);
    else commands[event.key.toLowerCase()]?.[1]();
  };
  addEventListener("keydown", onKey, { signal });
  const buttons = Object.entries(commands).map(([key, [label, act, title]]) =>
    h(
      "button",
      { onclick: () => act(), title, "aria-keyshortcuts": key },
      label,
      h("kbd", { "aria-hidden": true }, key.toUpperCase()),
    ),
  );
  const again = action("button.primary", "Run again with the decisions", messages, async () => {
    location.hash = jobAddress((await upload("jobs", [["based_on", job.id]], () => {})).id);
  });
  const save = action("button", "Download decisions", messages, () =>
    download(job.id, "decisions/export"),
  );
  fill(status, `${counted(decisions.length, "decision")} so far.`);
  step(show)();
  return [
    h("div.row.deciding", h("div.row.commands", buttons), status, again),
    messages,
    stage,
    card("Decisions", history, h("div.row", save)),
  ];
}
