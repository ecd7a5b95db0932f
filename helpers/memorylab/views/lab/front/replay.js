// The read-only lab. A report holds every call, so picking one needs no Python.

import { mountLab } from "./lab.js";

// `follow` is given where there is a Python to look for another word. Returns the function that redraws.
export function mountReport(root, currentReport, follow) {
  let picked = currentReport().opensOn;
  let heard = {};
  const draw = mountLab(root, {
    picture: () => ({ ...pictureOfCall(currentReport(), picked), followable: Boolean(follow), heard }),
    send(event) {
      heard = { [event.id]: true };
      if (event.do === "pick") picked = event.turn;
      else follow(event.word);
      draw();
    },
  });
  return draw;
}

// A call's older messages are a stretch of a history that calls share.
function rowsOf({ rows, older: { at, history, start, stop } }, histories) {
  return [...rows.slice(0, at), ...histories[history].slice(start, stop).filter(Boolean), ...rows.slice(at)];
}

function pictureOfCall({ calls, texts, histories, summary, ...shared }, picked) {
  const call = calls[picked - 1];
  const sent = call ? rowsOf(call, histories) : [];
  const carried = new Set(sent.map((row) => row.text));
  const blocks = sent.map((row) => ({ ...row, text: texts[row.text].text }));
  const turnOf = ({ number, said, reply, newChat }) => ({
    id: number,
    picked: number === picked,
    bubbles: [...said, ...(reply === null ? [] : [reply])].map((text, index) => ({
      ...texts[text],
      dropped: number < picked && !carried.has(text),
      caption: [index === said.length - 1 && `${newChat ? "new chat · " : ""}call ${number}`, number < picked && !carried.has(text) && "not sent"]
        .filter(Boolean)
        .join(" · "),
    })),
  });
  return {
    ...shared,
    readOnly: true,
    controls: {},
    chatHeading: call?.conversation ?? "The chat",
    empty: "This trace has no calls.",
    turns: calls.filter((one) => one.conversation === call.conversation).map(turnOf),
    requestHeading: call ? `What the model saw, on call ${picked}` : "",
    requests: call ? [{ ...call, reply: null, title: `call ${picked}`, blocks }] : [],
    chart: {
      unit: "call",
      summary,
      bars: calls.map(({ number, parts, total, sent }) => ({ id: number, number, parts, total, sent, picked: number === picked })),
    },
  };
}
