// Figures as text. One that the server does not have is null, and never becomes a number.

export const UNKNOWN = "n/a";
export const GIB = 2 ** 30;

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

const ifKnown = (format) => (value) => (Number.isFinite(value) ? format(value) : UNKNOWN);

export const count = ifKnown(whole.format);
export const tick = brief.format;
export const decimal = ifKnown((value) =>
  value >= 99.95 ? count(value) : value.toFixed(value > 0 && value < 1 ? 2 : 1),
);
export const withUnit = (unit, format = count) => ifKnown((value) => `${format(value)}${unit}`);
export const percent = withUnit("%");
export const milliseconds = withUnit(" ms", decimal);

export const bytes = ifKnown((value) => {
  const size = Math.abs(value);
  const power = Math.min(4, Math.floor(Math.log2(Math.max(size, 1)) / 10));
  const number = (power ? decimal : count)(size / 1024 ** power);
  return `${value < 0 ? "-" : ""}${number} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
});

export function duration(seconds) {
  if (seconds < 120) return `${Math.floor(seconds)} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 172800) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86400)} days`;
}

export const moment = (date) => `${day.format(date)}, ${clock.format(date)}`;

export const words = (name) => name.replaceAll("_", " ");

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Of counts by their reason, as in `drops`. */
export const total = (counts) => (counts ? sum(Object.values(counts)) : null);
