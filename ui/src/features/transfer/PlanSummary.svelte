<script lang="ts">
  import type { ImportPlan } from '../../bindings';
  import { plural } from '../../lib/text';
  import { totalOf } from './transfer.svelte';

  let { plan, verb }: { plan: ImportPlan; verb: string } = $props();

  const tally = (counts: Record<string, number>) =>
    Object.entries(counts)
      .filter(([, count]) => count > 0)
      .map(([what, count]) => `${count.toLocaleString('en')} ${what}`);

  const tickets = $derived(
    tally({ new: plan.new, updated: plan.updated, unchanged: plan.unchanged }),
  );
  const lists = $derived(
    Object.entries({
      Notes: tally({ new: plan.new_notes, updated: plan.updated_notes }),
      'New columns': plan.new_columns,
      'New fields': plan.new_fields,
      'New people': plan.new_people,
    }).filter(([, names]) => names.length > 0),
  );
</script>

<section aria-label="Summary">
  <p class="total" role="status">
    {verb}
    {plural(totalOf(plan), 'ticket')}{tickets.length > 0 ? `: ${tickets.join(', ')}` : ''}
  </p>
  {#if lists.length > 0}
    <dl>
      {#each lists as [what, names] (what)}
        <dt class="muted">{what}</dt>
        <dd>{names.join(', ')}</dd>
      {/each}
    </dl>
  {/if}
  {#if plan.remarks.length > 0}
    <ul class="muted">
      {#each plan.remarks as remark, place (place)}<li>{remark}</li>{/each}
    </ul>
  {/if}
</section>

<style>
  section {
    display: grid;
    gap: 6px;
    padding: 10px 12px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    overflow-wrap: anywhere;
  }
  .total {
    font-weight: 600;
  }
  dl {
    display: grid;
    grid-template-columns: max-content 1fr;
    gap: 2px 16px;
    margin: 0;
  }
  dd {
    margin: 0;
  }
  li {
    margin: 2px 0 2px 16px;
    list-style: disc;
  }
</style>
