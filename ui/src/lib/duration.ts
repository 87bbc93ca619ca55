import { plural } from './text';

export const UNIT_SECONDS = { day: 86_400, hour: 3600, minute: 60, second: 1 } as const;
export type DurationUnit = keyof typeof UNIT_SECONDS;

const UNITS = Object.keys(UNIT_SECONDS) as DurationUnit[];

/** The two largest units that are not zero: "1 day 12 hours". */
export function formatDuration(seconds: number): string {
  let rest = Math.round(seconds);
  const parts = [];
  for (const unit of UNITS) {
    const amount = Math.floor(rest / UNIT_SECONDS[unit]);
    rest %= UNIT_SECONDS[unit];
    if (amount > 0) parts.push(plural(amount, unit));
  }
  return parts.slice(0, 2).join(' ') || '0 seconds';
}

/** The largest unit that holds the duration exactly, so that a form loses nothing. */
export function splitDuration(seconds: number): { amount: number; unit: DurationUnit } {
  const unit = UNITS.find((candidate) => seconds % UNIT_SECONDS[candidate] === 0) ?? 'second';
  return { amount: seconds / UNIT_SECONDS[unit], unit };
}
