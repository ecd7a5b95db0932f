// One file that carries all of a learner's work to another browser.

import { sha256 } from "./digest.js";
import { Fault, failWith } from "./faults.js";
import { addLearner, filesOf, isTaken, learners } from "./storage.js";

const [KIND, VERSION, LARGEST_MB] = ["Memory Lab backup", 1, 100];
const DAMAGED = "It is damaged, or is not a file that “Back up” made. Choose another, or back up again.";

const checkOf = (...contents) => sha256(new TextEncoder().encode(JSON.stringify(contents)));

export async function backUp(learner) {
  const files = (await filesOf(learner)).filter(({ path }) => path !== ".env"); // which holds the class key
  const backup = new Blob([JSON.stringify({ kind: KIND, version: VERSION, learner, files, check: await checkOf(learner, files) })]);
  if (backup.size > LARGEST_MB * 1e6) {
    const [{ path }] = files.sort((one, other) => other.size - one.size);
    throw new Fault(`Your files come to over ${LARGEST_MB} MB. Download the largest, ${path}, then delete it here.`);
  }
  const download = `memory-lab-${learner}-${new Date().toLocaleDateString("sv")}.json`; // Sweden writes the year first
  Object.assign(document.createElement("a"), { download, href: URL.createObjectURL(backup) }).click();
}

async function read(file) {
  if (file.size > LARGEST_MB * 1e6) throw new Fault(`It is over ${LARGEST_MB} MB, and no backup is. Choose another file.`);
  const { kind, version, learner, files, check } = JSON.parse(await file.text());
  if (kind === KIND && version > VERSION) throw new Fault("It was made by a newer Memory Lab. Restore it on the site that made it.");
  if (kind !== KIND || check !== (await checkOf(learner, files))) throw new Fault(DAMAGED);
  return { learner, files };
}

// Returns the name that it was restored under, which no one else has.
export async function restore(file) {
  const [{ learner, files }, known] = await Promise.all([read(file).catch(failWith(DAMAGED)), learners()]);
  let name = learner;
  for (let number = 2; isTaken(name, known); number++) name = `${learner} (${number})`.trim();
  await addLearner(name, files).catch(failWith("This browser has no room for it. Free some disk space, and try again."));
  return name;
}
