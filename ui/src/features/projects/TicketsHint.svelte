<script lang="ts">
  import SquareKanban from '@lucide/svelte/icons/square-kanban';
  import X from '@lucide/svelte/icons/x';
  import { attempt } from '../../app/attempt';
  import { Memo } from '../../app/memos.svelte';
  import { commands, type ProjectRow } from '../../bindings';
  import { Button, IconButton } from '../../components';

  let { project }: { project: ProjectRow } = $props();
  const dismissed = new Memo(() => `tickets-hint:${project.id}`);

  const turnOn = () => attempt(commands.projectUpdate(project.id, { board: { enabled: true } }));
</script>

{#if !dismissed.value}
  <aside class="muted" aria-label="Tickets">
    <SquareKanban size={15} />
    <p>A ticket holds several chats and the notes that let the next one carry on.</p>
    <Button size="sm" onclick={turnOn}>Turn on tickets</Button>
    <IconButton
      icon={X}
      size="sm"
      label="Hide this hint"
      onclick={() => (dismissed.value = 'yes')}
    />
  </aside>
{/if}

<style>
  aside {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 5px 6px 5px 12px;
    border-radius: var(--radius);
    background: var(--hover);
  }
  aside :global([data-variant='secondary']) {
    color: var(--text);
  }
  p {
    flex: 1;
    font-size: var(--text-sm);
  }
</style>
