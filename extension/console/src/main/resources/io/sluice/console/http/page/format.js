const INTEGER_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const TWO_DIGIT_FORMAT = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const COMPACT_FORMAT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} value */
export function formatNumber(value) {
  if (value >= 100_000) {
    return COMPACT_FORMAT.format(value);
  }
  return (value < 10 ? TWO_DIGIT_FORMAT : INTEGER_FORMAT).format(value);
}

/** @type {[number, string][]} */
const DURATION_UNITS = [
  [86_400_000, "d"],
  [3_600_000, "h"],
  [60_000, "min"],
  [1000, "s"],
  [1, "ms"],
  [0.001, "µs"],
];

/** @param {number} millis */
export function formatDuration(millis) {
  const unit = DURATION_UNITS.find(([unitMillis]) => millis >= unitMillis);
  return unit ? `${formatNumber(millis / unit[0])} ${unit[1]}` : "0";
}

/** @param {string | number} time */
export function formatTime(time) {
  return new Date(time).toLocaleTimeString("en-GB");
}

/**
 * Formats a timestamp as a time of day, and includes the date unless it is today.
 * @param {string} time
 */
export function formatTimestamp(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? formatTime(time) : date.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}
