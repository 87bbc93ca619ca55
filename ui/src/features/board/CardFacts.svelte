<script lang="ts">
  import SquareCheck from '@lucide/svelte/icons/square-check';
  import StickyNote from '@lucide/svelte/icons/sticky-note';
  import type { Card } from '../../bindings';
  import { Badge, RelativeTime, type Icon } from '../../components';
  import { plural } from '../../lib/text';

  let { card }: { card: Card } = $props();
</script>

{#snippet count(Glyph: Icon, amount: number, what: string)}
  {#if amount > 0}
    {const label = $derived(plural(amount, what))}
    <span class="count" role="img" aria-label={label} title={label}>
      <Glyph size={12} />{amount}
    </span>
  {/if}
{/snippet}

<div class="facts">
  {#each card.fields as { key, label, value } (key)}
    <Badge title="{label}: {value}">{value}</Badge>
  {/each}
  <div class="figures muted numeric">
    {@render count(StickyNote, card.counts.notes, 'note')}
    {@render count(SquareCheck, card.counts.open_tasks, 'open task')}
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
    margin-top: 6px;
  }
  .figures {
    gap: 8px;
    margin-left: auto;
    padding-left: 4px;
    font-size: var(--text-sm);
  }
  .count {
    gap: 3px;
  }
</style>
