// The HTTP API. The key lives in this module alone, and so ends with the page.

export const account = { project: "", key: "" };

export class Refusal extends Error {
  constructor({ message, reason = "", code = 0, choices = {} }) {
    super(message);
    Object.assign(this, { reason, code, choices });
  }
}

const UNREACHABLE =
  "The server cannot be reached, or a file has changed since you chose it. " +
  "Check that the server is running, or choose the file again.";

/** Gives the answer's `blob` and the `name` of what was stored. `path` is under the project, unless
 * it starts with `projects/`. It is not `fetch`, which cannot follow an upload. */
export function call(method, path, { body, accept = "application/json", signal, onSent } = {}) {
  const full = path.startsWith("projects/") ? path : `projects/${encodeURIComponent(account.project)}${path}`;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, `v1/${full}`);
    request.responseType = "blob";
    request.setRequestHeader("Accept", accept);
    if (account.key) request.setRequestHeader("Authorization", `Bearer ${account.key}`);
    request.upload.onprogress = ({ loaded, total }) => onSent?.(loaded / total);
    request.onerror = () => reject(new Refusal({ message: UNREACHABLE }));
    request.onabort = () => reject(signal.reason);
    request.onload = async () => {
      if (request.status >= 400) return reject(await refusalIn(request));
      resolve({ blob: request.response, name: request.getResponseHeader("Orthocast-Name") });
    };
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

export async function json(...request) {
  return JSON.parse(await (await call(...request)).blob.text());
}

/** `fields` are pairs of a name and a text or a file. Empty ones are left out. */
export function form(fields) {
  const body = new FormData();
  for (const [name, value] of fields) if (value) body.append(name, value);
  return body;
}

async function refusalIn(request) {
  try {
    return new Refusal(JSON.parse(await request.response.text()).error);
  } catch {
    const message = `A gateway before the server answered with error ${request.status}.`;
    return new Refusal({ message: request.status === 413 ? `${message} The file is too large for it.` : message });
  }
}
