<script lang="ts">
  import { searchEmoji, type Emoji } from '../lib/emoji';
  import TextInput from './TextInput.svelte';

  const COLUMNS = 9;
  const MOST_RESULTS = 270;
  const STEPS: Record<string, number> = {
    ArrowLeft: -1,
    ArrowRight: 1,
    ArrowUp: -COLUMNS,
    ArrowDown: COLUMNS,
  };
  const GROUPS = [
    [7, '💡', 'Objects'],
    [0, '😀', 'Smileys'],
    [1, '👋', 'People'],
    [3, '🌿', 'Nature'],
    [4, '🍋', 'Food'],
    [5, '🚀', 'Travel'],
    [6, '🎲', 'Activities'],
    [8, '🔷', 'Symbols'],
    [9, '🏁', 'Flags'],
  ] as const;

  let { all, onpick }: { all: Emoji[]; onpick: (emoji: string) => void } = $props();
  let query = $state('');
  let group = $state<number>(GROUPS[0][0]);
  const searching = $derived(query.trim() !== '');
  const shown = $derived(
    searching
      ? searchEmoji(all, query).slice(0, MOST_RESULTS)
      : all.filter((entry) => entry.group === group),
  );

  function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }, index: number) {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    event.currentTarget.parentElement?.querySelectorAll('button')[index + step]?.focus();
  }

  function showGroup(id: number) {
    group = id;
    query = '';
  }
</script>

<div class="picker" style:--columns={COLUMNS}>
  <TextInput
    bind:value={query}
    aria-label="Search emoji"
    placeholder="Search emoji"
    autofocus
    onEnter={() => shown[0] && onpick(shown[0].emoji)}
  />
  <div class="grid groups" role="group" aria-label="Categories">
    {#each GROUPS as [id, emoji, name] (id)}
      <button
        type="button"
        aria-label={name}
        title={name}
        aria-pressed={!searching && group === id}
        onclick={() => showGroup(id)}
      >
        {emoji}
      </button>
    {/each}
  </div>
  {#key shown}
    <div class="grid results" role="group" aria-label="Emoji">
      {#each shown as { emoji, label }, index (emoji)}
        <button
          type="button"
          aria-label={label}
          title={label}
          tabindex={index === 0 ? 0 : -1}
          onclick={() => onpick(emoji)}
          onkeydown={(event) => moveFocus(event, index)}
        >
          {emoji}
        </button>
      {:else}
        <p class="muted">No emoji matches.</p>
      {/each}
    </div>
  {/key}
</div>

<style>
  .picker {
    display: grid;
    gap: 6px;
  }
  .grid {
    display: grid;
    grid-template-columns: repeat(var(--columns), 32px);
    align-content: start;
  }
  .groups {
    padding-bottom: 6px;
    border-bottom: 1px solid var(--line);
  }
  .results {
    height: 208px;
    overflow: hidden scroll;
  }
  button {
    height: 32px;
    border-radius: var(--radius-sm);
    outline-offset: -2px;
    font-size: 18px;
    text-align: center;
  }
  button:is(:hover, [aria-pressed='true']) {
    background: var(--selected);
  }
  p {
    grid-column: 1 / -1;
    padding: 24px;
    text-align: center;
  }
</style>
