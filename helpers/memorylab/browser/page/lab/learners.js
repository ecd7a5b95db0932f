// Whose work to open. Every load of the page asks, since nothing tells a reload from the next learner sitting down.

import { restore } from "./backup.js";
import { filesOf, isTaken, learners, removeLearner, storageOf } from "./storage.js";

const NOTICE = "Memory Lab notice"; // left for this tab's next page

const element = (id) => document.getElementById(id);
const shown = (learner) => learner || "Earlier work, with no name";
const say = (notice) => (element("ml-notice").textContent = notice);
// Two tabs would save over each other, so the newer one takes the work from the older.
const takeOver = (learner, use) => navigator.locks?.request(storageOf(learner), { steal: true }, use) ?? use();

async function choose() {
  const [dialog, removing] = [element("ml-learners"), element("ml-removing")];
  const [box, whom] = [dialog.querySelector("input"), removing.querySelector("select")];
  let known, settle;
  const chosen = new Promise((resolve) => (settle = resolve));
  const button = (learner) => Object.assign(document.createElement("button"), { textContent: shown(learner), onclick: () => settle(learner) });
  const list = async () => {
    known = await learners();
    element("ml-known").hidden = removing.hidden = !known.length;
    element("ml-known").lastChild.replaceChildren(...known.map(button));
    whom.replaceChildren(...known.map((learner) => new Option(shown(learner), learner)));
  };
  box.form.addEventListener("submit", (submitted) => {
    submitted.preventDefault();
    const name = box.value.normalize().trim().replace(/\s+/g, " ");
    if (isTaken(name, known)) say("That name is here already. If it is you, choose it above. If not, add an initial.");
    else settle(name);
  });
  element("ml-restore").addEventListener("change", async ({ target }) => {
    const [file] = target.files;
    target.value = ""; // so that the same file can be chosen again
    await restore(file).then(
      (learner) => list().then(() => say(`Restored as “${shown(learner)}”. Choose that name above.`)),
      ({ message }) => say(`${file.name} was not restored, and nothing was changed. ${message}`),
    );
  });
  removing.querySelector("button").addEventListener("click", async () => {
    const learner = whom.value;
    if (!window.confirm(`Erase all the work of “${shown(learner)}” from this browser? Only a backup can bring it back.`)) return;
    await takeOver(learner, () => removeLearner(learner)).then(list);
    say(`“${shown(learner)}” was removed.`);
  });
  dialog.addEventListener("close", () => dialog.showModal()); // Escape would leave an empty page
  await list();
  dialog.showModal();
  return chosen.finally(() => dialog.remove());
}

async function signIn() {
  if (document.readyState === "loading") await new Promise((go) => document.addEventListener("DOMContentLoaded", go));
  say(sessionStorage.getItem(NOTICE));
  sessionStorage.removeItem(NOTICE);
  const learner = await choose();
  element("ml-name").textContent = shown(learner);
  takeOver(learner, () => new Promise(() => {})).catch(() => {
    sessionStorage.setItem(NOTICE, `Another tab took over the work of “${shown(learner)}”, which can be open in only one at a time.`);
    location.reload();
  });
  // The address may name a notebook of the last learner's own.
  const [lessons, path] = [element("ml-bar").dataset.lessons.split(" "), new URLSearchParams(location.search).get("path")];
  if (path && !lessons.includes(path) && !(await filesOf(learner, path)).length) window.history.replaceState(null, "", `?path=${lessons[0]}`);
  // JupyterLab reads its options here too.
  for (const kind of ["contents", "workspaces"]) document.body.dataset[`${kind}StorageName`] = encodeURIComponent(storageOf(learner));
  // Whatever headers the host sends, Python reaches the page in the one way that stand_ins/drive.js knows.
  Object.defineProperty(window, "crossOriginIsolated", { value: false });
  return learner;
}

export const signedIn = signIn(); // not awaited here: WebKit would let a second importer run ahead
