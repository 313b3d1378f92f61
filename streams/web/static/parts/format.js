// Numbers and times, in the language of the page's words.

const compactly = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const relatively = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = Object.entries({ day: 86_400, hour: 3_600, minute: 60, second: 1 });

export const whole = (number) => Math.round(number).toLocaleString("en");
export const compact = (number) => (number < 10_000 ? whole(number) : compactly.format(number));
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const times = (ratio) => `${ratio.toFixed(ratio < 10 ? 1 : 0)}×`;
export const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const dateOf = (seconds) => new Date(1000 * seconds);
export const moment = (seconds) =>
  dateOf(seconds).toLocaleString("en", { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

export function ago(seconds) {
  if (seconds === null) return "not yet";
  const age = Date.now() / 1000 - seconds;
  const [unit, length] = UNITS.find(([, length]) => age >= length) ?? [];
  return unit ? relatively.format(-Math.floor(age / length), unit) : "just now";
}

/** An interval's length as it reads after "per": "hour", "6 hours". */
export function span(seconds) {
  const [unit, length] = UNITS.find(([, length]) => seconds % length === 0) ?? UNITS.at(-1);
  return seconds === length ? unit : plural(seconds / length, unit);
}
