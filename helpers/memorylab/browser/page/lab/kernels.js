// What each lesson's Python asks of the page, through the service worker.

import { serveTheModel } from "./model.js";

const WAIT_MS = 5000;
const holders = new Map(); // of each locked file
let lastToLock;

export let startingFault = ""; // of the Python that started last
new BroadcastChannel("Memory Lab fault").onmessage = ({ data }) => (startingFault = data);

// A Python that has ended holds nothing: python.js keeps a lock of the browser's own while it lives.
async function lock({ python, path }) {
  const { held } = await navigator.locks.query();
  if (held.some(({ name }) => name === holders.get(path))) return { taken: true };
  const othersWrote = lastToLock !== python;
  holders.set(path, (lastToLock = python));
  return { othersWrote };
}

// A browser ends a request that has been open for five minutes, so Python is told to ask again.
function patiently(askLearner) {
  const answers = new Map();
  return (question) => {
    const id = question.header.msg_id;
    if (!answers.has(id)) answers.set(id, askLearner(question));
    return Promise.race([answers.get(id), new Promise((settle) => setTimeout(settle, WAIT_MS, "waiting"))]);
  };
}

export function answerPython(app, learner) {
  const { service } = app.pluginRegistry._plugins.get("@jupyterlite/application-extension:service-worker-manager");
  service.registerStdinHandler("kernel", patiently(service._stdinHandlers.get("kernel")));
  service.registerStdinHandler("learner", () => learner);
  service.registerStdinHandler("lock", lock);
  service.registerStdinHandler("unlock", ({ path }) => holders.delete(path));
  serveTheModel(service);
}
