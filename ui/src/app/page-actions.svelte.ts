import { SvelteSet } from 'svelte/reactivity';
import type { MenuItem } from '../components';

interface Offer {
  items: () => MenuItem[];
  /** Fetches what only a complete list needs. */
  prepare?: () => unknown;
}

export const offers = new SvelteSet<Offer>();

/** Lists a component's actions in the palette while it is on show. Call it while it is set up. */
export function offerActions(items: Offer['items'], prepare?: Offer['prepare']): void {
  const offer = { items, prepare };
  $effect(() => {
    offers.add(offer);
    return () => offers.delete(offer);
  });
}
