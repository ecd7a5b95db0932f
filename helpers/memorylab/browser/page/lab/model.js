// Passes Python's questions (local/in_page.py) to the model's frame (engine.js), which is made when first needed.

const SILENCE_MS = 45_000;
const SILENT = "The model stopped answering, for want of memory or of a connection. Close other tabs, and try again.";

let frame, ready;

async function ask(question) {
  if (!frame) {
    frame = Object.assign(document.createElement("iframe"), { src: "../model/engine.html", hidden: true });
    ready = new Promise((loaded) => frame.addEventListener("load", loaded));
    document.body.append(frame);
  }
  const [asked, { port1, port2 }] = [frame, new MessageChannel()];
  ready.then(() => asked.contentWindow?.postMessage(question, location.origin, [port2]));
  const answer = await new Promise((settle) => {
    port1.onmessage = ({ data }) => settle(data);
    setTimeout(() => settle({ fault: SILENT, broken: true }), SILENCE_MS);
  });
  port1.close();
  if (answer.broken && frame === asked) frame = frame.remove(); // which frees its memory, for a fresh start
  return answer;
}

export const stopTheModel = () => frame && ask({ action: "stop" });

export function serveTheModel(service) {
  service.registerStdinHandler("model", (question) => (question.action === "drop" && !frame ? {} : ask(question)));
  // Python is waiting for the model, so it cannot hear a widget's Stop itself.
  const isStop = (button) => /Stop$/.test(button?.textContent.trim());
  document.addEventListener("click", ({ target }) => isStop(target.closest("button")) && stopTheModel(), true);
}
