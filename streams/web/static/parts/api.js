// The worker's HTTP API. A failure is an Error whose message is fit to show.

const ROOT = `${location.origin}${location.pathname}api/v1/`;
const PATIENCE_MS = 15_000;

async function call(path, options) {
  let response, answer;
  try {
    response = await fetch(ROOT + path, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
    answer = await response.json();
  } catch {
    throw new Error("The worker does not answer. Is it still running?");
  }
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function post(path, body) {
  return call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

export const api = {
  recommend: (request) => post("recommendations", request),
  send: (events) => post("events", events),
  users: () => call("users"),
  user: (user) => call(`users/${encodeURIComponent(user)}`),
  item: (item) => call(`items/${encodeURIComponent(item)}`),
  trending: () => call("trending"),
  themes: () => call("themes"),
  blocked: () => call("blocked"),
  status: () => call("status"),
};
