import { expect, test } from 'vitest';
import { describeDue } from './due';

test.each([
  [0, 0, 'Nothing is due now.'],
  [1, 0, 'Resuming sends 1 follow-up to agents at once.'],
  [2, 3, 'Resuming sends 2 follow-ups to agents and auto-resolves 3 tickets at once.'],
])('%i follow-ups and %i auto-resolves', (follow_ups, auto_resolves, text) => {
  expect(describeDue({ follow_ups, auto_resolves })).toBe(text);
});
