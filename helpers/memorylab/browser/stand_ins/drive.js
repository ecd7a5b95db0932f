// The learner's files are in the page, and each question about one is a slow request. This mends two things,
// and opens the same road to the page's model and locks.

export default function (FS) {
  const ENOENT = 44;
  const FRESH_MS = 3000;
  const drive = FS.analyzePath("/drive").object?.node_ops.fs;
  if (!drive) return; // the page says that nothing will be kept

  globalThis.askPage = (question, topic = "model") => {
    const request = new XMLHttpRequest();
    request.open("POST", `${drive.API._baseUrl}api/stdin/${topic}`, false); // blocking, as the SDK's calls are
    request.send(JSON.stringify({ browsingContextId: drive.API._browsingContextId, data: JSON.parse(question) }));
    return request.status === 200 ? request.responseText : "null";
  };

  // One click asks the same few questions a hundred times. Answers are kept until Python is next idle.
  const answers = new Map();
  const request = drive.API.request.bind(drive.API);
  drive.API.request = (asked) => {
    if (["mknod", "put", "rename", "rmdir"].includes(asked.method)) {
      for (const [key, { path }] of answers) {
        if (path.startsWith(asked.path) || path.startsWith(asked.data?.newPath)) answers.delete(key);
      }
    }
    if (!["lookup", "getattr"].includes(asked.method)) return request(asked);
    const key = `${asked.method} ${asked.path}`;
    if (!answers.size) setTimeout(() => answers.clear());
    if (!(performance.now() - answers.get(key)?.at < FRESH_MS)) {
      answers.set(key, { path: asked.path, answer: request(asked), at: performance.now() });
    }
    return { ...answers.get(key).answer };
  };

  // See page/lab/kernels.js. A Python with no name has no page that would answer.
  const python = globalThis.pythonsName;
  const ask = (topic, about) => python && JSON.parse(globalThis.askPage(JSON.stringify({ python, ...about }), topic));
  globalThis.learnersName = ask("learner") ?? "";
  globalThis.unlockFile = (path) => ask("unlock", { path });
  globalThis.lockFile = (path) => {
    const { taken, othersWrote } = ask("lock", { path }) ?? {};
    if (othersWrote) answers.clear();
    return !taken;
  };

  // Python remembers for ever that a file exists. Asked about one that has since been deleted, in the file
  // browser or by another notebook, JupyterLite never answers.
  const lookUp = FS.lookupNode.bind(FS);
  FS.lookupNode = (parent, name) => {
    const node = lookUp(parent, name);
    if (node.node_ops.fs === drive && !drive.API.lookup(drive.realPath(node)).ok) {
      FS.hashRemoveNode(node);
      throw new FS.ErrnoError(ENOENT);
    }
    return node;
  };
}
