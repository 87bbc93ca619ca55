import { expect, test } from 'vitest';
import { formatDuration, splitDuration } from './duration';

test.each([
  [0, '0 seconds'],
  [59.7, '1 minute'],
  [5400, '1 hour 30 minutes'],
  [129_661, '1 day 12 hours'],
  [604_800, '7 days'],
])('%s seconds read "%s"', (seconds, expected) => {
  expect(formatDuration(seconds)).toBe(expected);
});

test.each([
  [172_800, 2, 'day'],
  [129_600, 36, 'hour'],
  [5400, 90, 'minute'],
  [61, 61, 'second'],
])('%s seconds split into %s of %s', (seconds, amount, unit) => {
  expect(splitDuration(seconds)).toEqual({ amount, unit });
});
