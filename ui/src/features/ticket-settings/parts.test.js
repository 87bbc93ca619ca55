import { expect, test } from 'vitest';
import { FOLLOWUP_WINDOW } from './parts';

test.each([
  [0, { amount: '', unit: 'day' }],
  [5400, { amount: '90', unit: 'minute' }],
  [172_800, { amount: '2', unit: 'day' }],
])('a window of %i seconds is shown as %j and saved as it was', (followup_after_sec, span) => {
  expect(FOLLOWUP_WINDOW.read({ followup_after_sec })).toEqual(span);
  expect(FOLLOWUP_WINDOW.patch(span)).toEqual({ followup_after_sec });
});

test('an amount that is no number is refused, not taken as off', () => {
  expect(() => FOLLOWUP_WINDOW.patch({ amount: 'soon', unit: 'day' })).toThrow(/“soon” is not a/);
});
