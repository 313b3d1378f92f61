// The cluster's status, polled once for the header and for the Health view.

import { api } from "./api.js";
import { compact } from "./format.js";

const POLL_MS = 2000;
const MOST_SAMPLES = 150;
const changes = new EventTarget();
let latest;

/** Throughput and lag since the page was opened, oldest first. */
export const samples = [];

/** Call `listener({ status })` or `listener({ error })` now and after every poll. */
export function onStatus(listener, signal) {
  changes.addEventListener("change", () => listener(latest), { signal });
  if (latest) queueMicrotask(() => listener(latest));
}

export function verdict({ status, error }) {
  if (error) return { tone: "bad", brief: "No answer" };
  if (status.unserved_shards.length) return { tone: "wary", brief: "Recovering" };
  if (status.problems.length) return { tone: "wary", brief: "Needs attention" };
  const rate = status.events_per_second;
  return { tone: "good", brief: rate >= 0.5 ? `${compact(rate)} events/s` : "Live" };
}

async function poll() {
  try {
    const status = await api.status();
    samples.push({ time: new Date(), rate: status.events_per_second, lag: status.lag });
    samples.splice(0, samples.length - MOST_SAMPLES);
    latest = { status };
  } catch (error) {
    latest = { error };
  }
  changes.dispatchEvent(new Event("change"));
  // Browsers hold back animation frames, and so this loop, while the tab is hidden.
  setTimeout(() => requestAnimationFrame(poll), POLL_MS);
}

poll();
