import { api } from "./api.js";
import { toast } from "./widgets.js";

/** Send events and tell the user how that went. Resolves to whether Kafka has them. */
export async function write(events, message, undo) {
  try {
    const { learned } = await api.send(events);
    if (learned) toast(message, { undo });
    else toast("Saved in Kafka. It takes effect when the workers have caught up.", { tone: "wary" });
    return true;
  } catch (error) {
    toast(error.message, { tone: "bad" });
    return false;
  }
}
