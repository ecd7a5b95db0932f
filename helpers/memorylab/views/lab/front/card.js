// What ipywidgets leaves undone: naming a slider's handle, saying that the kernel has gone, and saving a file.

import { holdKeys } from "./keys.js";

function mendCards() {
  document.querySelectorAll(".ml-card:not([tabindex])").forEach(holdKeys);
  for (const handle of document.querySelectorAll(".ml-card .widget-slider [role=slider]:not([aria-label])")) {
    handle.setAttribute("aria-label", handle.closest(".widget-slider").querySelector("label").textContent);
  }
  for (const card of document.querySelectorAll(".ml-card.jupyter-widgets-disconnected:not(:has(.ml-gone))")) {
    const notice = Object.assign(document.createElement("div"), { className: "ml-gone", role: "status" });
    notice.textContent = "Python has restarted, so this cannot answer. Run its cell again.";
    card.firstElementChild.after(notice);
  }
}

// The text goes no further than this browser.
function saveFile({ name, text }) {
  const href = `data:application/json;charset=utf-8,${encodeURIComponent(text)}`;
  Object.assign(document.createElement("a"), { download: name, href }).click();
}

export default {
  render({ model }) {
    mendCards();
    window.memorylabCards ??= new MutationObserver(mendCards);
    window.memorylabCards.observe(document.body, { childList: true, subtree: true, attributeFilter: ["class"] });
    model.on("msg:custom", saveFile);
    return () => model.off("msg:custom", saveFile);
  },
};
