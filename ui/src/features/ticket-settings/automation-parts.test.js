import { expect, test } from 'vitest';
import { BUDGET } from './automation-parts';

test.each([
  ['', ' ', 0, 0],
  ['$2.50', '500,000', 2.5, 500_000],
  ['.5', '1.1M', 0.5, 1_100_000],
  ['1,200', '20 k', 1200, 20_000],
])('a budget typed as %j and %j', (usd, tokens, daily_usd, daily_tokens) => {
  expect(BUDGET.patch({ usd, tokens })).toEqual({ budget: { daily_usd, daily_tokens } });
});

test.each(['2,50', '-1', '$', 'lots'])('%j is refused as money, not taken as no limit', (usd) => {
  expect(() => BUDGET.patch({ usd, tokens: '' })).toThrow(`“${usd}” is not an amount`);
});

test.each(['500.000', '$5', 'k', '5000M'])('%j is refused as tokens', (tokens) => {
  expect(() => BUDGET.patch({ usd: '', tokens })).toThrow(`“${tokens}” is not a number of tokens`);
});
