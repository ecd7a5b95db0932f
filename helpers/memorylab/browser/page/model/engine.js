// Runs the model, in a frame of its own: see serving.js. It answers the questions that model.js passes on.

import { Fault } from "../lab/faults.js";
import { missingBytes, reachable, weights } from "./weights.js";
import { Wllama } from "./wllama.js";

const WINDOW = 3072; // the course's 2,048 tokens, and room for this model's longer spelling of them
const REPORT_MS = 400;
const TOO_LONG = "This request is too long for the model that runs in a browser. Send fewer messages.";
const CANNOT_RUN = "This browser is too old to run the model. Update it, or use Chrome, Edge or Firefox.";
const NO_MEMORY = "The model could not run, most likely for want of memory: it needs about 1 GB. Close other tabs, and try again.";
// The smallest program that uses WebAssembly's vector instructions.
const SIMD = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 10, 1, 8, 0, 65, 0, 253, 15, 253, 98, 11];

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const jobs = new Map();
let loading; // the model, once it has been asked for
let n_threads = Math.min(navigator.hardwareConcurrency, 4);

// Threads wait for each other at every token, so beside a busy program they are far slower than one alone.
const isCrowded = ({ predicted_per_token_ms: writing, prompt_per_token_ms: reading }) => writing > Math.max(600, 3 * reading);

async function load(file) {
  const model = new Wllama({ default: "./wllama.wasm" }, { suppressNativeLog: true, cacheManager: {} }); // WebKit lacks what its cache needs
  model.setCompat({ worker: "./compat.js", wasm: "./compat.wasm" }, "firefox_safari"); // or it would ask a CDN
  await reachable(model.getWorkerResources().wasmPath);
  // Stop and progress are heard between batches.
  await model.loadModel([file], { n_ctx: WINDOW, n_threads, n_batch: 32, n_parallel: 1, n_gpu_layers: 0, warmup: false });
  return model;
}

async function write(job, prompt, limit) {
  const { signal } = job.stop;
  if (!loading) {
    const file = await weights(signal, (got, size) => {
      job.news = `Downloading the model: ${Math.floor(got / 1e6)} of ${Math.round(size / 1e6)} MB`;
      job.milestone = `Downloading the model: ${10 * Math.floor((10 * got) / size)}%`;
    });
    loading ??= load(file);
  }
  job.news = "Starting the model…";
  const model = await loading;
  job.news = "Reading the request…";
  let [written, crowded] = [0, false];
  const onData = ({ choices: [{ text, finish_reason }], prompt_progress: read, timings }) => {
    job.news = read?.processed < read?.total ? `Reading the request: ${Math.floor((100 * read.processed) / read.total)}%` : "";
    if (read) return;
    crowded = isCrowded(timings);
    // One piece for each token, though the first tokens of an emoji have no text.
    const tokensSoFar = timings.predicted_n - (finish_reason === "stop" ? 1 : 0);
    for (; written < tokensSoFar; written++) job.pieces.push(written + 1 === tokensSoFar ? text : "");
    if (finish_reason === "length" && written < limit) throw new Fault(TOO_LONG);
  };
  const reporting = { stream: true, return_progress: true, timings_per_token: true, onData, abortSignal: signal };
  await model.createCompletion({ prompt, max_tokens: limit, temperature: 0, ...reporting }).catch((error) => {
    throw /context size/.test(error.message) ? new Fault(TOO_LONG) : error;
  });
  if (crowded && model.isMultithread() && jobs.size === 1) {
    n_threads = 1;
    loading = model.exit().then(() => weights()).then(load);
  }
}

const actions = {
  async missing() {
    if (!(AbortSignal.any && WebAssembly.Exception && WebAssembly.validate(Uint8Array.from(SIMD)))) throw new Fault(CANNOT_RUN);
    if (navigator.deviceMemory < 2) throw new Fault("This device has too little memory to run the model.");
    return { bytes: loading ? 0 : await missingBytes() };
  },
  async warm() {
    if (!loading && !(await actions.missing()).bytes) loading ??= weights().then(load);
  },
  start({ prompt, limit }) {
    const [id, job] = [crypto.randomUUID(), { stop: new AbortController(), pieces: [], news: "", milestone: "" }];
    job.ended = write(job, prompt, limit).then(() => true);
    jobs.set(id, job);
    return { job: id };
  },
  async more({ job: id }) {
    const job = jobs.get(id);
    const done = await Promise.race([job.ended, pause(REPORT_MS)]).catch((error) => {
      if (!job.stop.signal.aborted) throw error;
    });
    const { pieces, news, milestone, stop } = job;
    return { pieces: pieces.splice(0), done: Boolean(done), news, milestone, stopped: stop.signal.aborted };
  },
  drop({ job: id }) {
    jobs.get(id)?.stop.abort();
    jobs.delete(id);
  },
  stop: () => jobs.forEach((job) => job.stop.abort()),
};

window.addEventListener("message", async ({ data, origin, ports: [port] }) => {
  if (origin !== location.origin) return;
  try {
    port.postMessage({ heard: true, ...(await actions[data.action](data)) });
  } catch (error) {
    console.error(error);
    port.postMessage({ fault: error instanceof Fault ? error.message : NO_MEMORY, broken: error.message !== TOO_LONG });
  }
});
