import { expect, test } from 'vitest';
import { relativeTime } from './time';

const NOW = Date.parse('2026-03-01T12:00:00Z');

test.each([
  ['2026-03-01T11:59:01Z', 'now'],
  ['2026-03-01T12:00:05Z', 'now'],
  ['2026-03-01T11:57:01Z', '2m'],
  ['2026-03-01T11:00:00+02:00', '3h'],
  ['2026-02-28T12:00:01Z', '23h'],
  ['2026-02-28T12:00:00Z', '1d'],
  ['2026-02-14T12:00:00Z', '2w'],
  ['2025-12-01T12:00:00Z', '3mo'],
  ['2024-01-01T12:00:00Z', '2y'],
  ['2026-03-01T13:59:58Z', 'in 2h'],
  ['2026-03-01T12:59:58Z', 'in 1h'],
  ['2026-03-02T11:59:58Z', 'in 1d'],
])('%s reads "%s"', (moment, expected) => {
  expect(relativeTime(moment, NOW)).toBe(expected);
});
