import { expect, test } from 'vitest';
import { poolSummary } from './pool-summary';

const chats = (...states) => states.map((state) => ({ activity: { state } }));

test.each([
  [0, 4, [], [], 'No agents running'],
  [2, 4, chats('working', 'idle'), chats('queued'), '2 of 4 agents · 1 queued'],
  [1, 0, chats('working'), [], '1 agent'],
  [0, 1, chats('waiting'), [], '0 of 1 agent · 1 waiting'],
])('%i slots of %i', (slots_used, cap, running, queued, text) => {
  expect(poolSummary({ slots_used, cap, running, queued })).toBe(text);
});
