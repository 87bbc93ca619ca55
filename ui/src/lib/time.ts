/** An RFC 3339 string, milliseconds since the epoch, or a date. */
export type Moment = string | number | Date;

const DAY_MINUTES = 1440;
const SHORT_UNITS = [
  ['y', 365 * DAY_MINUTES],
  ['mo', 30 * DAY_MINUTES],
  ['w', 7 * DAY_MINUTES],
  ['d', DAY_MINUTES],
  ['h', 60],
  ['m', 1],
] as const;

/** "now", "2m", "3h", or "in 2h" for the future. */
export function relativeTime(moment: Moment, now: number): string {
  const elapsed = (now - new Date(moment).getTime()) / 1000;
  // Rounded, so that a deadline set two hours ahead still reads "in 2h" a moment later.
  const minutes = elapsed >= 0 ? elapsed / 60 : Math.round(-elapsed / 60);
  const unit = SHORT_UNITS.find(([, size]) => minutes >= size);
  if (!unit) return 'now';
  const [suffix, size] = unit;
  const units = minutes / size;
  return elapsed >= 0 ? `${Math.floor(units)}${suffix}` : `in ${Math.round(units)}${suffix}`;
}

const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function fullTime(moment: Moment): string {
  return dateAndTime.format(new Date(moment));
}
