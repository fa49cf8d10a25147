// One piece of work at a time, with a bar that says how far it is.

import { byId } from "./dom.js";

let current = null;

byId("cancel").onclick = () => cancel();

export const cancel = () => current?.abort();

/** `work` gets the options of a call. Starting other work cancels it, and it then gives nothing. */
export async function withProgress(stage, work) {
  cancel();
  const mine = (current = new AbortController());
  const show = (text, share) => {
    if (byId("stage").textContent !== text) byId("stage").textContent = text;
    if (share === undefined) byId("bar").removeAttribute("value");
    else byId("bar").value = share;
  };
  byId("progress").hidden = false;
  show(stage);
  try {
    const onSent = (share) => (share < 1 ? show("Sending your files", share) : show(stage));
    const answer = await work({ signal: mine.signal, onSent });
    if (!mine.signal.aborted) return answer;
  } catch (error) {
    if (!mine.signal.aborted) throw error;
  } finally {
    if (current === mine) byId("progress").hidden = true;
  }
}
