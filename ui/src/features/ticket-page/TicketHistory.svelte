<script lang="ts">
  import { Live } from '../../app/live.svelte';
  import Loaded from '../../app/Loaded.svelte';
  import { theTicket } from '../../app/topics';
  import { commands, type ProjectId, type TicketId } from '../../bindings';
  import { CompactSection, Pager } from '../../components';
  import HistoryEntry from './HistoryEntry.svelte';

  const PAGE_SIZE = 15;
  const ROW_PX = 26;

  let { project, id }: { project: ProjectId; id: TicketId } = $props();
  let offset = $state(0);

  const history = new Live(
    () => commands.ticketHistory({ project, id }, { offset, limit: PAGE_SIZE }),
    theTicket(() => ({ project, id })),
  );
  const total = $derived(history.value ? history.value.total : 0);
</script>

{#snippet pager()}
  {#if total === null || total > PAGE_SIZE}
    <Pager what="changes" bind:offset size={PAGE_SIZE} {total} />
  {/if}
{/snippet}

<CompactSection title="History" actions={pager}>
  <Loaded from={history} compact>
    {#snippet children({ items })}
      <!-- A short last page keeps its height, or the pager would slide from under the pointer. -->
      <ol style:min-height="{Math.min(total ?? PAGE_SIZE, PAGE_SIZE) * ROW_PX}px">
        {#each items as row, place (place)}
          <HistoryEntry {row} />
        {:else}
          <li class="muted">No changes have been recorded yet.</li>
        {/each}
      </ol>
    {/snippet}
  </Loaded>
</CompactSection>
