// Each learner's files, in a database that JupyterLite also opens. A blank name is from before names were asked.

const base = new URL("..", location).pathname;
const PREFIX = `Memory Lab learner 1 ${base} `; // then the name, so that there is no separate list to lose
const UNNAMED = `JupyterLite Storage - ${base}`;

const outcome = (request) =>
  new Promise((settle, fail) => Object.assign(request, { onsuccess: () => settle(request.result), onerror: () => fail(request.error) }));

export const storageOf = (learner) => (learner ? PREFIX + learner : UNNAMED);

export async function learners() {
  const found = (await indexedDB.databases()).map(({ name }) => name);
  return found.filter((name) => name.startsWith(PREFIX) || name === UNNAMED).map((name) => (name === UNNAMED ? "" : name.slice(PREFIX.length))).sort();
}

export const isTaken = (name, known) => known.some((learner) => learner.toLowerCase() === name.toLowerCase());

// All of them, or the one at `path`.
export async function filesOf(learner, path) {
  const database = await outcome(indexedDB.open(storageOf(learner)));
  const reading = database.objectStoreNames.contains("files") && database.transaction("files").objectStore("files").getAll(path);
  database.close(); // once the reading is done
  return reading ? outcome(reading) : [];
}

// The files go in as the database is made, so it is made whole or not at all, and one that exists is not touched.
export async function addLearner(learner, files) {
  const opening = indexedDB.open(storageOf(learner));
  opening.onupgradeneeded = () => {
    const store = opening.result.createObjectStore("files");
    for (const file of files) store.add(file, file.path);
  };
  (await outcome(opening)).close();
}

export const removeLearner = (learner) => outcome(indexedDB.deleteDatabase(storageOf(learner)));
