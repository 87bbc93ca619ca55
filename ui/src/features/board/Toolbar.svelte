<script lang="ts">
  import Kanban from '@lucide/svelte/icons/square-kanban';
  import List from '@lucide/svelte/icons/list';
  import ListFilter from '@lucide/svelte/icons/list-filter';
  import ListPlus from '@lucide/svelte/icons/list-plus';
  import MessageSquare from '@lucide/svelte/icons/message-square';
  import Plus from '@lucide/svelte/icons/plus';
  import Workflow from '@lucide/svelte/icons/workflow';
  import type { Snippet } from 'svelte';
  import { about } from '../../app/invalidation';
  import { Live } from '../../app/live.svelte';
  import { offerActions } from '../../app/page-actions.svelte';
  import { router } from '../../app/router.svelte';
  import { commands, type ProjectView } from '../../bindings';
  import { Button, Chip, IconButton, Kbd, Tabs } from '../../components';
  import { phone } from '../../lib/device';
  import CustomButtons from '../integrations/CustomButtons.svelte';
  import IndexingStatus from '../search/IndexingStatus.svelte';
  import TransferMenu from '../transfer/TransferMenu.svelte';
  import { useBoard } from './board-state.svelte';
  import FilterInput from './FilterInput.svelte';
  import type { Layout } from './filters';
  import { BOARD_KEYS } from './keys';
  import OrderMenu from './OrderMenu.svelte';
  import ShowMenu from './ShowMenu.svelte';

  const VIEWS = [
    { value: 'board', label: 'Board', icon: Kanban },
    { value: 'list', label: 'List', icon: List },
    { value: 'graph', label: 'Graph', icon: Workflow },
    { value: 'chats', label: 'Chats', icon: MessageSquare },
  ] as const;

  interface Props {
    project: ProjectView;
    showsChats: boolean;
    savedViews: Snippet;
  }

  let { project, showsChats, savedViews }: Props = $props();
  const board = useBoard();
  const { filters } = board;
  const view = $derived(showsChats ? 'chats' : filters.layout);

  /** On a phone the filters fold away, unless one is why tickets are missing. */
  let wantsFilters = $state(false);
  const isFiltered = $derived(Boolean(filters.text || filters.assignee));
  const showsFilters = $derived(!phone.current || wantsFilters || isFiltered);

  const isSearching = $derived(filters.text !== '');
  const progress = new Live(async () => {
    const query = { text: '', project: null, limit: 0, with_hidden: false, whole: false };
    return isSearching ? (await commands.search({ ...query, kinds: [] })).indexing : null;
  }, about('search'));

  const newTicket = () => (board.form = { type: 'one' });
  const newList = {
    label: 'New tickets from a list…',
    icon: ListPlus,
    keys: BOARD_KEYS.newList,
    onSelect: () => (board.form = { type: 'list' }),
  };

  offerActions(() => [
    { label: 'New ticket', icon: Plus, keys: BOARD_KEYS.newTicket, onSelect: newTicket },
    newList,
    ...VIEWS.map(({ value, label, icon }, place) => ({
      label: `View as ${label}`,
      icon,
      keys: String(place + 1),
      onSelect: () => show(value),
    })),
    view === 'board' && {
      label: filters.untracked ? 'Hide untracked chats' : 'Show untracked chats',
      icon: ListFilter,
      onSelect: () => (filters.untracked = !filters.untracked),
    },
  ]);

  function show(to: Layout | 'chats') {
    if (to !== 'chats') filters.layout = to;
    router.go({ page: 'project', id: project.id, section: to === 'chats' ? to : undefined });
  }

  function sendShown(button: string) {
    const isNarrowed = view === 'board' && board.shown.length < board.columns.length;
    const statuses = isNarrowed ? board.shown.map(({ key }) => key) : [];
    return commands.boardButton(project.id, button, board.assignee, statuses, filters.text);
  }
</script>

{#snippet customButtons()}
  <!-- With every column hidden there is nothing to send, and no statuses would mean all. -->
  <CustomButtons {project} disabled={board.shown.length === 0} send={sendShown} />
{/snippet}

<div class="bar">
  <Tabs label="View" variant="plain" options={VIEWS} bind:value={() => view, show} />
  {#if !showsChats}
    <div hidden={!showsFilters} class="filters" role="group" aria-label="Board filters">
      <FilterInput />
      {#if view !== 'graph'}<OrderMenu />{/if}
      {@render savedViews()}
      <ShowMenu />
      {#if view === 'board'}
        <Chip
          variant="ghost"
          label="Untracked"
          count={board.view.value?.untracked ?? undefined}
          bind:pressed={filters.untracked}
        />
      {/if}
      {#if phone.current}{@render customButtons()}{/if}
    </div>
    <IndexingStatus percent={progress.value} />
  {/if}
  <div class="actions">
    {#if !showsChats && !phone.current}{@render customButtons()}
    {/if}
    {#if !phone.current}<Button
        icon={Plus}
        aria-keyshortcuts={BOARD_KEYS.newTicket}
        onclick={newTicket}
      >
        New ticket <Kbd keys={BOARD_KEYS.newTicket} decorative />
      </Button>{:else if !showsChats}
      <IconButton
        icon={ListFilter}
        label="Filters"
        aria-pressed={showsFilters}
        disabled={isFiltered}
        onclick={() => (wantsFilters = !wantsFilters)}
      />
    {/if}
    <TransferMenu project={project.id} first={newList} />
  </div>
</div>
{#if phone.current && !showsChats && board.selection.size < 2}
  <div class="floating">
    <Button variant="primary" icon={Plus} onclick={newTicket}>New ticket</Button>
  </div>
{/if}

<style>
  .bar {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    gap: 6px 10px;
    padding: 10px 16px 2px;
  }
  .filters {
    display: flex;
    flex: 1 1 auto;
    gap: 2px;
    min-width: 0;
  }
  .filters > :global(:first-child) {
    width: 130px;
    margin-right: 4px;
  }
  .actions {
    display: flex;
    gap: 4px;
    margin-left: auto;
  }
  .floating {
    position: absolute;
    right: 14px;
    bottom: 14px;
    z-index: 1;
  }
  .floating > :global(.ui-button) {
    height: 48px;
    padding: 0 20px 0 16px;
    border-radius: 24px;
    box-shadow: var(--shadow-lg);
  }
  :global([data-keyboard]) .floating {
    display: none;
  }
  @media (width < 640px) {
    .bar {
      gap: 6px 0;
      padding: 2px 6px 2px 12px;
    }
    .bar > :global(:first-child) {
      flex: 1 1 0;
    }
    .bar :global([role='tab'] > svg) {
      display: none;
    }
    .filters {
      flex-basis: 100%;
      flex-wrap: wrap;
      order: 1;
      gap: 2px 0;
      padding-right: 6px;
    }
    .filters :global(.ui-button) {
      padding-inline: 7px;
    }
    .filters[hidden] {
      display: none;
    }
    .filters > :global(:first-child) {
      flex-basis: 100%;
      max-width: none;
      margin: 0;
    }
    .actions {
      flex-wrap: wrap;
      gap: 0;
    }
  }
</style>
