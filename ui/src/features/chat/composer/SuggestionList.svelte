<script lang="ts" module>
  import { isComposing } from '../../../lib/keys';

  /** Where an arrow key in the input leads, going round at the ends. */
  export function stepped(event: KeyboardEvent, active: number, count: number): number {
    const step = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? -1 : 0;
    if (step === 0 || count === 0 || event.shiftKey || isComposing(event)) return active;
    event.preventDefault();
    return (active + step + count) % count;
  }
</script>

<script lang="ts">
  import ItemLabel from '../../../components/ItemLabel.svelte';
  import type { Suggestion } from './mentions';

  interface Props {
    /** An option's id is this, a dash and its place. */
    id: string;
    label: string;
    items: Suggestion[];
    active: number;
    checked?: string;
    onpick: (item: Suggestion) => unknown;
  }

  let { id, label, items, active = $bindable(), checked, onpick }: Props = $props();
</script>

<!-- The focus stays in the input, which works this list by its keys. -->
<div {id} role="listbox" aria-label={label}>
  {#each items as item, place (place)}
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
      <ItemLabel {item} checked={item.value === checked} />
    </button>
  {/each}
</div>

<style>
  button {
    width: 100%;
    scroll-margin: 4px;
    text-align: left;
  }
</style>
