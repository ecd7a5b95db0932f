// A learner's copy of a lesson, and the one that the site has now. As course/lessons.py does when installed.

const published = new WeakMap();

async function fingerprint({ cells }) {
  const written = cells.map(({ source }) => [source].flat().join("").trim()).filter(Boolean);
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(written)));
  return new Uint32Array(digest).slice(0, 2).join("-");
}

async function replace(context, { notebook, edition }) {
  context.model.fromJSON({ ...notebook, metadata: { ...notebook.metadata, memorylab: { edition } } });
  await context.save();
}

async function compare(context) {
  const mine = context.model.toJSON(); // as it was opened: on a slow connection the learner is typing by the time it is compared
  const notebook = await (await fetch(`../files/${encodeURIComponent(context.path)}`, { cache: "no-cache" })).json();
  const [edition, text] = await Promise.all([notebook, mine].map(fingerprint));
  const untouched = JSON.stringify(mine.cells) === JSON.stringify(context.model.toJSON().cells);
  const unused = untouched && text === mine.metadata.memorylab?.edition && !mine.cells.some((cell) => cell.outputs?.length);
  if (text === edition && mine.metadata.memorylab?.edition !== edition) context.model.setMetadata("memorylab", { edition });
  else if (text !== edition && unused) await replace(context, { notebook, edition });
  published.set(context, { notebook, edition });
}

// "current" or "older"; or nothing, for a file that is not a lesson or has not been compared yet.
export function standing(context) {
  if (!context?.isReady || !context.path.endsWith(".ipynb")) return "";
  if (!published.has(context)) {
    published.set(context, null);
    compare(context).catch(() => {}); // the learner's own notebook, or no connection
  }
  const site = published.get(context);
  return !site ? "" : site.edition === context.model.getMetadata("memorylab")?.edition ? "current" : "older";
}

// Returns where the learner's version went.
export async function freshCopy(context, contents) {
  const backup = `backups/${context.path.replace(/ipynb$/, "")}${new Date().toISOString().replace(/\D/g, "")}.ipynb`;
  await contents.get("backups").catch(() => contents.save("backups", { type: "directory" }));
  await contents.save(backup, { type: "notebook", format: "json", content: context.model.toJSON() });
  await replace(context, published.get(context));
  return backup;
}
