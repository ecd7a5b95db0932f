// The model's parts: fetched one by one, checked, and kept in the browser's cache for every learner and lesson.

import { sha256 } from "../lab/digest.js";
import { Fault, failWith, fetched } from "../lab/faults.js";

const STALL_MS = 60_000;
const LOST = "The connection was lost. Try again when it is back: the download goes on from where it stopped.";
const DAMAGED = "Part of the model arrived damaged. Try again, or tell whoever runs this site.";
const NO_ROOM = "This browser has no room for the model. Free some disk space, or leave a private window, and try again.";

const total = (parts) => parts.reduce((sum, { size }) => sum + size, 0);

async function stock() {
  const cache = await caches.open(`Memory Lab model 1 ${location.pathname}`).catch(failWith(NO_ROOM));
  const listing = await fetched("parts.json", { cache: "no-cache" }).then((got) => got.json()).catch(failWith(LOST));
  const parts = listing.parts.map((part) => ({ ...part, url: new URL(`${part.sha256}.bin`, location).href }));
  const kept = (await cache.keys()).map(({ url }) => url);
  for (const url of kept) if (!parts.some((part) => part.url === url)) await cache.delete(url); // an older model's
  return { cache, parts, lacking: parts.filter(({ url }) => !kept.includes(url)) };
}

export const reachable = (url) => fetched(url).then((got) => got.blob()).catch(failWith(LOST));
export const missingBytes = async () => total((await stock()).lacking);

export async function weights(signal, progress) {
  const { cache, parts, lacking } = await stock();
  let got = total(parts) - total(lacking);
  for (const part of lacking) {
    const bytes = await download(part, signal, (more) => progress((got += more), total(parts))).catch(failWith(LOST));
    if ((await sha256(bytes)) !== part.sha256) throw new Fault(DAMAGED);
    await cache.put(part.url, new Response(bytes)).catch(failWith(NO_ROOM));
  }
  return new Blob(await Promise.all(parts.map(async ({ url }) => (await cache.match(url)).blob())));
}

async function download({ url }, signal, arrived) {
  const stalled = new AbortController();
  let timer = setTimeout(() => stalled.abort(), STALL_MS);
  const response = await fetched(url, { cache: "no-store", signal: AbortSignal.any([signal, stalled.signal]) });
  const chunks = [];
  for (const reader = response.body.getReader(); ; timer = setTimeout(() => stalled.abort(), STALL_MS)) {
    const { value, done } = await reader.read();
    clearTimeout(timer);
    if (done) return new Blob(chunks).arrayBuffer();
    chunks.push(value);
    arrived(value.length);
  }
}
