<script lang="ts">
  import Lock from '@lucide/svelte/icons/lock';
  import SquareCheck from '@lucide/svelte/icons/square-check';
  import StickyNote from '@lucide/svelte/icons/sticky-note';
  import type { Card } from '../../bindings';
  import { Badge, RelativeTime, type Icon } from '../../components';
  import { plural } from '../../lib/text';
  import UsageFigure from '../usage/UsageFigure.svelte';

  let { card }: { card: Card } = $props();
  const blockers = $derived(card.waits_for);
</script>

{#snippet count(Glyph: Icon, amount: number, what: string)}
  {#if amount > 0}
    {const label = $derived(plural(amount, what))}
    <span class="count" role="img" aria-label={label} title={label}>
      <Glyph size={12} />{amount}
    </span>
  {/if}
{/snippet}

<div class={['facts', { alone: card.fields.length + blockers.length === 0 }]}>
  {#each card.fields as { key, label, value } (key)}
    <Badge title="{label}: {value}">{value}</Badge>
  {/each}
  {#if blockers.length > 0}
    <Badge icon={Lock} title="Waits for {blockers.join(', ')}">
      blocked by {blockers.length > 1 ? plural(blockers.length, 'ticket') : blockers[0]}
    </Badge>
  {/if}
  <div class="figures muted numeric">
    {@render count(StickyNote, card.counts.notes, 'note')}
    {@render count(SquareCheck, card.counts.open_tasks, 'open task')}
    <UsageFigure usage={card.usage} brief />
    <RelativeTime at={card.updated_at} />
  </div>
</div>

<style>
  .facts,
  .figures,
  .count {
    display: flex;
    align-items: center;
  }
  .facts {
    flex-wrap: wrap;
    gap: 4px;
    width: 100%;
    margin-top: 6px;
  }
  /* With no fields, the figures share a short title's line. */
  .alone {
    width: auto;
    margin: 2px 0 0 auto;
  }
  .figures {
    align-items: baseline;
    gap: 8px;
    margin-left: auto;
    padding-left: 4px;
    font-size: var(--text-sm);
  }
  .count {
    align-items: baseline;
    gap: 3px;
  }
  .count :global(svg) {
    align-self: center;
  }
</style>
