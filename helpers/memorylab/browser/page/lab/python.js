// Each kernel's worker loads this in place of Pyodide. kernels.js is the page's side of it.

import { loadPyodide as load } from "../static/pyodide/pyodide.mjs";
import { Fault, fetched } from "./faults.js";

const FOLDER = new URL("../static/pyodide/", import.meta.url).href;

// The page answers input() with "waiting" every few seconds. A tab that was asleep may have lost the request instead.
globalThis.XMLHttpRequest = class extends XMLHttpRequest {
  open(...target) {
    super.open(...(this.target = target));
  }

  send(body) {
    if (!String(this.target[1]).endsWith("/api/stdin/kernel")) return super.send(body);
    for (; ; super.open(...this.target)) {
      const began = Date.now();
      try {
        super.send(body);
      } catch (error) {
        console.warn(error);
      }
      if (this.status === 200 ? this.response !== '"waiting"' : Date.now() - began < 1000) return;
    }
  }
};

// The list is fetched as the lesson opens, never from a cache, so the two come from one build.
async function loadWhole(options) {
  const lockFileContents = await (await fetched(`${FOLDER}pyodide-lock.json`, { cache: "no-cache" })).json();
  const packages = Object.keys(lockFileContents.packages);
  const pyodide = await load({ ...options, indexURL: FOLDER, packageBaseUrl: FOLDER, lockFileContents, packages });
  const lacking = packages.find((name) => !pyodide.loadedPackages[name]);
  if (lacking) throw new Fault(`The package ${lacking} arrived damaged. Reload, or tell whoever runs this site.`);
  return pyodide;
}

export function loadPyodide(options) {
  globalThis.pythonsName = navigator.locks && crypto.randomUUID();
  navigator.locks?.request(globalThis.pythonsName, () => new Promise(() => {})); // held for as long as this Python lives
  const [ordinary, page] = [fetch, new BroadcastChannel("Memory Lab fault")];
  page.postMessage("");
  return new Promise((settle, fail) => {
    globalThis.fetch = (url) => fetched(url).catch(fail); // Pyodide would go on without the file, or wait for ever
    loadWhole(options).then(settle, fail);
  })
    .catch((error) => {
      page.postMessage(error instanceof Fault ? error.message : "Check your connection, then reload the page.");
      throw error;
    })
    .finally(() => (globalThis.fetch = ordinary));
}
