// The public API. Paths are relative, so the service may sit under a prefix.

import { h } from "./dom.js";
import { queryString } from "./route.js";

export const key = {
  get: () => sessionStorage.getItem("kgalign.key"),
  set: (value) => sessionStorage.setItem("kgalign.key", value),
  forget: () => sessionStorage.removeItem("kgalign.key"),
};

export class Problem extends Error {
  constructor({ status, detail, part }) {
    super(detail);
    Object.assign(this, { status, part });
  }
}

const unreachable = () =>
  new Problem({ status: 0, detail: "The service does not answer. Check that it is running." });
const authorization = () => (key.get() ? { Authorization: `Bearer ${key.get()}` } : {});

function problemOf(status, text) {
  try {
    return new Problem({ status, ...JSON.parse(text) });
  } catch {
    return new Problem({ status, detail: `The service replied with status ${status}.` });
  }
}

export async function request(method, path, body) {
  const headers = { ...authorization(), ...(body && { "Content-Type": "application/json" }) };
  const reply = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw unreachable();
  });
  if (!reply.ok) throw problemOf(reply.status, await reply.text());
  return reply;
}

export const get = async (path, query) => (await request("GET", path + queryString(query))).json();
export const post = async (path, body) => (await request("POST", path, body)).json();
export const remove = (path) => request("DELETE", path);

export async function all(path) {
  const items = [];
  for (let cursor; cursor !== null;) {
    const page = await get(path, { cursor, limit: 1000 });
    items.push(...page.items);
    cursor = page.next;
  }
  return items;
}

export async function answerOf(job, side, entity, ranking) {
  const lookup = { entities: [entity], side, ranking, k: 10 };
  const { items } = await post(`jobs/${job}/alignments/lookup`, lookup);
  if (items.length) return items[0];
  throw new Problem({ status: 404, detail: `The job has no ${side} entity “${entity}”.` });
}

/** Post `[name, value]` parts as a form. `fetch` could not tell how much has been sent. */
export function upload(path, parts, onProgress) {
  const [form, sending] = [new FormData(), new XMLHttpRequest()];
  for (const [name, value] of parts) form.append(name, value);
  return new Promise((resolve, reject) => {
    sending.open("POST", path);
    for (const header of Object.entries(authorization())) sending.setRequestHeader(...header);
    sending.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    sending.onerror = () => reject(unreachable());
    sending.onload = () =>
      sending.status < 300
        ? resolve(JSON.parse(sending.responseText))
        : reject(problemOf(sending.status, sending.responseText));
    sending.send(form);
  });
}

/** For downloads and event streams, which cannot send the key. */
export async function signed(job, path, query) {
  const { token } = key.get() ? await post(`jobs/${job}/tokens`) : {};
  return `jobs/${job}/${path}${queryString({ ...query, token })}`;
}

export async function download(job, path, query) {
  h("a", { href: await signed(job, path, query), download: "" }).click();
}
