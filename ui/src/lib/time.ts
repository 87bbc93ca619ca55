/** An RFC 3339 string, milliseconds since the epoch, or a date. */
export type Moment = string | number | Date;

const DAY = 86_400;
const SHORT_UNITS = [
  ['y', 365 * DAY],
  ['mo', 30 * DAY],
  ['w', 7 * DAY],
  ['d', DAY],
  ['h', 3600],
  ['m', 60],
] as const;

/** "now", "2m", "3h", or "in 2h" for the future. */
export function relativeTime(moment: Moment, now: number): string {
  const seconds = (now - new Date(moment).getTime()) / 1000;
  const unit = SHORT_UNITS.find(([, size]) => Math.abs(seconds) >= size);
  if (!unit) return 'now';
  const [suffix, size] = unit;
  const units = Math.abs(seconds) / size;
  // A deadline set two hours ahead should still read "in 2h" a moment later.
  return seconds > 0 ? `${Math.floor(units)}${suffix}` : `in ${Math.round(units)}${suffix}`;
}

const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function fullTime(moment: Moment): string {
  return dateAndTime.format(new Date(moment));
}
