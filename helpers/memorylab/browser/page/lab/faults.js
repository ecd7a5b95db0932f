// Failures as sentences that are fit for a learner.

const send = fetch; // python.js puts `fetched` in its place for a while

export class Fault extends Error {}

export const failWith = (sentence) => (error) => Promise.reject(error instanceof Fault ? error : new Fault(sentence));

export async function fetched(url, options) {
  const response = await send(url, options);
  const { ok, status } = response;
  if (ok) return response;
  if (status === 429 || status >= 500) throw new Fault(`This site's host is busy, or over its limit (${status}). Try again later.`);
  throw new Fault(`This site's host did not give ${String(url).split("/").pop()} (${status}). Reload, or tell whoever runs it.`);
}
