<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import Plus from '@lucide/svelte/icons/plus';
  import { useShared } from '../../app/shared.svelte';
  import { commands, type ProjectView } from '../../bindings';
  import { Button, Chip, Menu, Select, type MenuItem } from '../../components';
  import CustomButtons from '../integrations/CustomButtons.svelte';
  import { personOptions } from '../ticket/fields';
  import { useBoard } from './board-state.svelte';
  import { assigneeQuery, UNASSIGNED } from './filters';

  let { project, onnew }: { project: ProjectView; onnew: () => void } = $props();
  const board = useBoard();
  const { filters } = board;
  const { people } = useShared();
  const narrowed = $derived(board.shown.length < board.columns.length);

  const columnItems: MenuItem[] = $derived([
    ...board.columns.map(({ key, label, total }) => ({
      label,
      hint: String(total),
      checked: !filters.hidden.includes(key),
      keepOpen: true,
      onSelect: () => toggleColumn(key),
    })),
    'separator',
    { label: 'Show all', disabled: !narrowed, onSelect: () => (filters.hidden = []) },
  ]);

  const assignees = $derived([
    { value: '', label: 'Anyone' },
    { value: UNASSIGNED, label: 'Unassigned' },
    ...personOptions(
      people.value ?? [],
      people.value?.find(({ id }) => id === filters.assignee),
    ),
  ]);

  function sendShown(button: string) {
    const statuses = narrowed ? board.shown.map(({ key }) => key) : [];
    return commands.boardButton(project.id, button, assigneeQuery(filters.assignee), statuses);
  }

  function toggleColumn(key: string) {
    const { hidden } = filters;
    filters.hidden = hidden.includes(key) ? hidden.filter((one) => one !== key) : [...hidden, key];
  }
</script>

<div class="bar" role="group" aria-label="Board filters">
  <div class={{ narrowed }}>
    <Menu label="Columns" items={columnItems}>
      {#snippet trigger(props)}
        <Button {...props} iconEnd={ChevronDown}>
          Columns
          <span class={['numeric', { muted: !narrowed }]}>
            {narrowed ? `${board.shown.length} of ${board.columns.length}` : board.columns.length}
          </span>
        </Button>
      {/snippet}
    </Menu>
  </div>
  <div class={['assignee', { narrowed: filters.assignee }]}>
    <Select
      variant="secondary"
      label="Assignee filter"
      options={assignees}
      bind:value={filters.assignee}
    />
  </div>
  <Chip label="Untracked" count={board.view.value?.untracked} bind:pressed={filters.untracked} />
  <div class="actions">
    <!-- With every column hidden there is nothing to send, and no statuses would mean all. -->
    <CustomButtons {project} disabled={board.shown.length === 0} send={sendShown} />
    <Button icon={Plus} onclick={onnew}>New ticket</Button>
  </div>
</div>

<style>
  .bar {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    gap: 8px;
    padding: 18px 20px 6px;
  }
  .assignee {
    display: flex;
    max-width: 180px;
  }
  /* A filter that hides tickets is as visible as the pressed chip. */
  .narrowed :global(.ui-button[data-variant]) {
    border-color: color-mix(in srgb, var(--accent) 45%, transparent);
    background: var(--accent-soft);
    color: var(--accent);
  }
  .actions {
    display: flex;
    gap: 8px;
    margin-left: auto;
  }
</style>
