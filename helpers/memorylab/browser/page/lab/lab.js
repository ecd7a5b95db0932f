// What the course adds to JupyterLite's page.

import { backUp } from "./backup.js";
import { freshCopy, standing } from "./editions.js";
import { answerPython, startingFault } from "./kernels.js";
import { signedIn } from "./learners.js";
import { stopTheModel } from "./model.js";

const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";
const NARROW = "(max-width: 1000px)";
const SLOW_MS = 120_000;
const STUCK_MS = 2000;
const MOST_LESSONS = 2;
const SAYINGS = {
  starting: "Python is starting. Read on: a cell that you run will wait for it.",
  slow: "Python is still starting. If your connection dropped, reload the page.",
  ready: "Run a cell with Shift+Enter, or with ▶ in the toolbar.",
  erasable: "Shift+Enter runs a cell. This browser may erase your work: “Back up” before you leave.",
  older: "There is a newer version of this lesson. “Fresh copy” gets it, and backs yours up first.",
  stuck: "A browser cannot interrupt this cell. Restart Python: your notebook and chats are safe.",
  crowded: "Each open lesson takes memory. Close the tabs of those that you have finished: they are saved.",
  unsaved: "Chats and facts will not be kept: this page needs https, and an ordinary window.",
  bypassed: "Python cannot reach your files after a forced reload. Reload the page in the ordinary way.",
};

const element = (id) => document.getElementById(id);
const bar = element("ml-bar");
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const documents = (app) => [...app.shell.widgets("main")].filter((one) => one.context);
const onShow = (app) => documents(app).find((one) => one.isVisible);
const saveAll = (app) => Promise.all(documents(app).map(({ context }) => context.model.dirty && context.save()));
const tell = (app, message, type) => app.commands.execute("apputils:notify", { message, type, options: { autoClose: 15_000 } });
const interrupted = new WeakMap(); // when ■ was pressed, for each kernel that is still busy

// As course/lessons.py does. A live view would reopen as "model not found", and its twin is kept beside it.
function keepTwinsOnly(contents) {
  const save = contents.save.bind(contents);
  contents.save = (path, model) => {
    if (model?.type !== "notebook" || !model.content?.cells) return save(path, model);
    const content = structuredClone(model.content);
    delete content.metadata.widgets;
    for (const output of content.cells.flatMap((cell) => cell.outputs ?? [])) {
      if (output.data?.["text/html"]) delete output.data[WIDGET_VIEW];
    }
    return save(path, { ...model, content });
  };
}

// A save that overlaps another takes it for a change on disk, and asks the learner which version to keep.
function saveInTurn(context) {
  const save = context.save.bind(context);
  let last = Promise.resolve();
  context.save = () => (last = last.catch(() => {}).then(() => context.isDisposed || save()));
}

// JupyterLab's own autosave slows down on a slow computer, and the address would not reopen the lesson.
async function prepareForReload(app) {
  const [known, failed] = [new WeakSet(), new WeakSet()];
  for (; ; await pause(1000)) {
    for (const { context, isVisible } of documents(app)) {
      const search = `?path=${encodeURIComponent(context.path)}`;
      if (isVisible && context.path.endsWith(".ipynb") && location.search !== search) window.history.replaceState(null, "", search);
      if (!known.has(context)) saveInTurn(context);
      else if (!context.model.dirty) failed.delete(context);
      else if (context.isReady && !failed.has(context)) await context.save().catch(() => failed.add(context));
      known.add(context);
    }
  }
}

function offerClassKey(contents) {
  const dialog = element("ml-key");
  const box = dialog.querySelector("input");
  const button = element("ml-key-button");
  button.hidden = false;
  button.addEventListener("click", () => {
    dialog.returnValue = "";
    dialog.showModal();
  });
  dialog.addEventListener("close", () => {
    const content = `MEMORYLAB_KEY='${box.value.trim()}'\n`;
    box.value = "";
    if (dialog.returnValue === "save") contents.save(".env", { type: "file", format: "text", content });
  });
}

// Python reaches the learner's files through a service worker.
async function troubleWithFiles() {
  if (!navigator.serviceWorker) return "unsaved";
  if (navigator.serviceWorker.controller) return "";
  await pause(5000);
  if (navigator.serviceWorker.controller) return "";
  return (await navigator.serviceWorker.getRegistration()) ? "bypassed" : "unsaved";
}

async function reportOnPython(app) {
  const started = new WeakSet();
  const status = element("ml-status");
  let trouble = "";
  let calm = "erasable";
  let lastReady = Date.now();
  troubleWithFiles().then((found) => (trouble = found));
  navigator.storage?.persist?.().then((granted) => granted && (calm = "ready"));
  for (; ; await pause(250)) {
    const { sessionContext: session, context } = onShow(app) ?? {};
    const kernel = session?.session?.kernel;
    if (kernel?.status === "idle") started.add(kernel);
    if (/starting|unknown/.test(kernel?.status)) started.delete(kernel);
    const waiting = kernel ? !started.has(kernel) : session && !session.isReady;
    if (!waiting) lastReady = Date.now();
    if (kernel?.status !== "busy") interrupted.delete(kernel);
    const crowded = [...app.serviceManager.sessions.running()].length > MOST_LESSONS;
    const settled = standing(context) === "older" ? "older" : crowded ? "crowded" : calm;
    const progress = Date.now() - lastReady > SLOW_MS ? "slow" : waiting ? "starting" : settled;
    const stuck = Date.now() - interrupted.get(kernel) > STUCK_MS && "stuck";
    if (navigator.serviceWorker?.controller) trouble = ""; // it was only slow to start
    const state = stuck || trouble || (waiting && startingFault ? "failed" : progress);
    element("ml-restart").hidden = !stuck;
    element("ml-fresh").hidden = !standing(context);
    bar.dataset.state = state;
    const saying = state === "failed" ? `Python could not start. ${startingFault}` : SAYINGS[state];
    if (status.textContent !== saying) status.textContent = saying;
  }
}

// ■ stops the model. It cannot reach Python's own loops, so the bar then offers a restart.
function hearInterrupts(app) {
  app.commands.commandExecuted.connect((_, { id }) => {
    const kernel = onShow(app)?.sessionContext?.session?.kernel;
    if (!id.includes("interrupt") || !kernel) return;
    interrupted.set(kernel, Date.now());
    stopTheModel();
  });
  element("ml-restart").addEventListener("click", () => onShow(app).sessionContext.restartKernel());
}

async function replaceLesson(app) {
  if (!window.confirm("Start this lesson afresh? Your version is backed up, and your chats and progress stay.")) return;
  await freshCopy(onShow(app).context, app.serviceManager.contents).then(
    (backup) => tell(app, `Your version is in ${backup}`, "success"),
    () => tell(app, "That could not be saved, so your copy was kept. Free some disk space, and try again.", "error"),
  );
}

async function downloadBackup(app, learner) {
  await saveAll(app).then(() => backUp(learner)).then(
    () => tell(app, "All your work is in your downloads, as one file. To restore it, press “Change learner” in any browser.", "success"),
    (error) => tell(app, `No backup was made. ${error.message}`, "error"),
  );
}

// JupyterLab opens its file browser at no fixed moment, and on a phone that leaves no room for the lesson.
function keepFilesAside({ shell }) {
  let wanted = false;
  const arrange = () => wanted || shell.leftCollapsed || shell.collapseLeft();
  const want = (files) => ((wanted = files) ? shell.activateById("filebrowser") : arrange());
  element("ml-files").addEventListener("click", () => want(shell.leftCollapsed));
  shell.currentChanged.connect(() => want(false));
  shell.layoutModified.connect(arrange);
  for (const side of ["left", "right"]) if (shell.isSideTabBarVisible(side)) shell.toggleSideTabBarVisibility(side);
  arrange();
  bar.classList.add("ml-narrow");
}

while (!window.jupyterapp) await pause(20);
const [app, learner] = [window.jupyterapp, await signedIn];
keepTwinsOnly(app.serviceManager.contents);
if (bar.dataset.server) offerClassKey(app.serviceManager.contents);
element("ml-change").addEventListener("click", () => saveAll(app).finally(() => location.reload()));
element("ml-backup").addEventListener("click", () => downloadBackup(app, learner));
element("ml-fresh").addEventListener("click", () => replaceLesson(app));
hearInterrupts(app);
reportOnPython(app);
prepareForReload(app);
await app.started;
answerPython(app, learner);
await app.restored;
if (matchMedia(NARROW).matches) keepFilesAside(app);
