<script lang="ts">
  import type { ImportEffect, ImportPlan } from '../../bindings';
  import { Badge, type Tone } from '../../components';
  import { fullTime } from '../../lib/time';
  import { totalOf } from './transfer.svelte';

  const TONES: Record<ImportEffect, Tone> = { new: 'ok', updated: 'accent', unchanged: 'neutral' };

  let { plan }: { plan: ImportPlan } = $props();
  const others = $derived(totalOf(plan) - plan.tickets.length);
</script>

<table aria-label="Tickets">
  <thead class="muted">
    <tr>
      <th class="id">Id</th>
      <th>Title</th>
      <th class="short">Column</th>
      <th class="short">Assignee</th>
      <th class="time">Created</th>
      <th class="effect">Change</th>
    </tr>
  </thead>
  <tbody>
    {#each plan.tickets as ticket (ticket.id)}
      <tr>
        <td class="truncate mono muted" title={ticket.id}>{ticket.id}</td>
        <td class="truncate" title={ticket.title}>{ticket.title}</td>
        <td class="truncate">{ticket.column}</td>
        <td class="truncate">{ticket.assignees.join(', ')}</td>
        <td class="truncate muted">{ticket.created_at ? fullTime(ticket.created_at) : ''}</td>
        <td><Badge tone={TONES[ticket.effect]}>{ticket.effect}</Badge></td>
      </tr>
    {/each}
  </tbody>
</table>
{#if others > 0}<p class="ui-hint">And {others.toLocaleString('en')} more.</p>{/if}

<style>
  table {
    width: 100%;
    border-collapse: collapse;
    font-size: var(--text-sm);
    table-layout: fixed;
  }
  th {
    font-weight: 500;
    text-align: left;
  }
  th,
  td {
    padding: 5px 8px 5px 0;
    border-bottom: 1px solid var(--line);
  }
  .id,
  .short {
    width: 92px;
  }
  .time {
    width: 160px;
  }
  .effect {
    width: 86px;
  }
</style>
