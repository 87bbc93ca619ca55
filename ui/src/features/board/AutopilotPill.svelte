<script lang="ts">
  import Zap from '@lucide/svelte/icons/zap';
  import { router } from '../../app/router.svelte';
  import { useShared } from '../../app/shared.svelte';
  import { Button } from '../../components';
  import { phone } from '../../lib/device';
  import { tooltip } from '../../lib/tooltip';
  import { useBoard } from './board-state.svelte';

  const board = useBoard();
  const { overview } = useShared();
  const autopilot = $derived(board.view.value?.autopilot);
  const isRunning = $derived(Boolean(autopilot) && overview.value?.automation === 'running');
  const summary = $derived.by(() => {
    if (!autopilot) return 'off';
    const { running, max_parallel, queued } = autopilot;
    if (overview.value?.other_machine) return `on ${overview.value.other_machine}`;
    const counted = running === null ? 'starting' : `${running} of ${max_parallel}`;
    const load = isRunning ? counted : 'paused';
    return queued > 0 ? `${load} · ${queued} queued` : load;
  });
</script>

{#if board.view.value}
  <Button
    variant={autopilot && !phone.current ? 'secondary' : 'ghost'}
    onclick={() => router.go({ page: 'project-settings', id: board.project, section: 'tickets' })}
    {@attach tooltip('Autopilot gives each ready ticket in one column a chat, from the top down')}
  >
    <Zap size={14} color={isRunning ? 'var(--accent)' : 'var(--muted)'} />
    <span class={{ 'sr-only': phone.current }}>Autopilot</span>
    <span class={['muted numeric', { 'sr-only': phone.current }]}>{summary}</span>
  </Button>
{/if}
