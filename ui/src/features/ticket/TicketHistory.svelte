<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { Live } from '../../app/live.svelte';
  import Loaded from '../../app/Loaded.svelte';
  import { commands, type ProjectId, type TicketId } from '../../bindings';
  import { IconButton } from '../../components';
  import HistoryEntry from './HistoryEntry.svelte';
  import TicketSection from './TicketSection.svelte';
  import { ticketsOf } from './topics';

  const PAGE_SIZE = 15;
  const ROW_PX = 26;

  let { project, id }: { project: ProjectId; id: TicketId } = $props();
  let offset = $state(0);

  const history = new Live(
    () => commands.ticketHistory({ project, id }, { offset, limit: PAGE_SIZE }),
    ticketsOf(() => project),
  );
  const total = $derived(history.value?.total ?? 0);
  const end = $derived(Math.min(offset + PAGE_SIZE, total));
</script>

{#snippet pager()}
  {#if total > PAGE_SIZE}
    <span class="ui-hint numeric">{offset + 1}–{end} of {total}</span>
    <IconButton
      icon={ChevronLeft}
      label="Newer changes"
      size="sm"
      disabled={offset === 0}
      onclick={() => (offset -= PAGE_SIZE)}
    />
    <IconButton
      icon={ChevronRight}
      label="Older changes"
      size="sm"
      disabled={end === total}
      onclick={() => (offset += PAGE_SIZE)}
    />
  {/if}
{/snippet}

<TicketSection title="History" actions={pager}>
  <Loaded from={history} compact>
    {#snippet children({ items })}
      <!-- A short last page keeps its height, or the pager would slide from under the pointer. -->
      <ol style:min-height="{Math.min(total, PAGE_SIZE) * ROW_PX}px">
        {#each items as row, place (place)}
          <HistoryEntry {row} />
        {:else}
          <li class="muted">No changes have been recorded yet.</li>
        {/each}
      </ol>
    {/snippet}
  </Loaded>
</TicketSection>
