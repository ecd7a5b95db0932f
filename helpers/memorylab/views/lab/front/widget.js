// The lab as an anywidget. Python sends its picture, or else a trace's report, which has every call.

import { mountLab } from "./lab.js";
import { mountReport } from "./replay.js";

export default {
  render({ model, el }) {
    const send = (event) => model.send(JSON.stringify(event)); // as text, or Pyodide would not read null as None
    let picture = JSON.parse(model.get("picture"));
    const follow = (word) => send({ do: "follow", word });
    const draw = picture.calls
      ? mountReport(el, () => picture, follow)
      : mountLab(el, { picture: () => picture, stream: () => model.get("stream"), send });
    model.on("change:picture", () => {
      picture = JSON.parse(model.get("picture"));
      draw();
    });
    model.on("change:stream", draw);
    // Its files may have been changed, by hand or by another view, while the learner was elsewhere.
    el.addEventListener("pointerenter", () => send({ do: "look" }));
    el.addEventListener("focusin", ({ relatedTarget }) => el.contains(relatedTarget) || send({ do: "look" }));
  },
};
