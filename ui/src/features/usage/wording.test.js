import { expect, test } from 'vitest';
import { briefUsage, usageLine } from './wording';

test.each([
  [12_345, 0.844, 0, '12.3K tokens · $0.84', '$0.84'],
  [120, 0.00031, 0, '120 tokens · $0.00031', '$0.00031'],
  [2_000_000, null, 2, '2M tokens · cost unknown', '2M tokens'],
  [120, 0.849, 1, '120 tokens · ≥ $0.84', '≥ $0.84'],
  [120, 0.29, 1, '120 tokens · ≥ $0.29', '≥ $0.29'],
  [120, 0.00999, 1, '120 tokens · ≥ $0.0099', '≥ $0.0099'],
  [null, null, 2, 'Usage unknown', 'Usage unknown'],
])('%s tokens for %s with %i turns unpriced', (tokens, cost_usd, unpriced_turns, line, brief) => {
  const usage = { turns: 2, unpriced_turns, tokens, cost_usd };
  expect([usageLine(usage), briefUsage(usage)]).toEqual([line, brief]);
});
