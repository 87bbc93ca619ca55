<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';

  interface Props {
    /** An option's id is this, a dash and its place. */
    id: string;
    label: string;
    items: readonly Item[];
    active: number;
    /** Heads each run of items that share it. */
    groupOf?: (item: Item) => string;
    onpick: (item: Item) => unknown;
    children: Snippet<[Item]>;
  }

  let { id, label, items, active = $bindable(), groupOf, onpick, children }: Props = $props();
  const groups = $derived(groupOf ? items.map(groupOf) : []);
</script>

<!-- The focus stays in the input, which works this list by its keys. -->
<div {id} role="listbox" aria-label={label}>
  {#each items as item, place (place)}
    {#if groups[place] && groups[place] !== groups[place - 1]}
      <p class="eyebrow" aria-hidden="true">{groups[place]}</p>
    {/if}
    <button
      type="button"
      id="{id}-{place}"
      class="ui-menu-item"
      role="option"
      tabindex="-1"
      aria-selected={place === active}
      data-highlighted={place === active ? '' : undefined}
      onmousedown={(event) => event.preventDefault()}
      onmousemove={({ movementX, movementY }) => (movementX || movementY) && (active = place)}
      onclick={() => onpick(item)}
      {@attach (option) => {
        if (place === active) option.scrollIntoView({ block: 'nearest' });
      }}
    >
      {@render children(item)}
    </button>
  {/each}
</div>

<style>
  p {
    padding: 8px 8px 4px;
  }
  button {
    width: 100%;
    scroll-margin: 4px;
  }
  p + button {
    scroll-margin-top: 30px;
  }
</style>
