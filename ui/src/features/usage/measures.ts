import type { UsageView } from '../../bindings';
import { dollars, shortCount } from './wording';

/** What the charts draw. */
export interface Measure {
  value: 'tokens' | 'cost';
  label: string;
  /** `null` where it is unknown. */
  of(usage: UsageView): number | null;
  isPartial(usage: UsageView): boolean;
  format(amount: number): string;
}

export const TOKENS: Measure = {
  value: 'tokens',
  label: 'Tokens',
  of: (usage) => usage.tokens,
  isPartial: () => false,
  format: shortCount,
};

export const COST: Measure = {
  value: 'cost',
  label: 'Cost',
  of: (usage) => usage.cost_usd,
  isPartial: (usage) => usage.unpriced_turns > 0,
  format: dollars,
};

export function largest(measure: Measure, rows: { usage: UsageView | null }[]): number {
  return rows.reduce((most, { usage }) => Math.max(most, (usage && measure.of(usage)) ?? 0), 0);
}

/** The next round number, whose half is round too. */
export function axisTop(most: number): number {
  const power = 10 ** Math.floor(Math.log10(most));
  return ([1, 2, 3, 4, 6, 8].find((step) => step * power >= most) ?? 10) * power;
}
