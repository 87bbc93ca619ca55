<script lang="ts">
  import { loadEmoji } from '../lib/emoji';
  import Button from './Button.svelte';
  import EmojiGrid from './EmojiGrid.svelte';
  import ErrorState from './ErrorState.svelte';
  import Loading from './Loading.svelte';
  import Popover from './Popover.svelte';

  let {
    value = $bindable(),
    label = 'Icon',
    onchange,
  }: { value: string; label?: string; onchange?: (emoji: string) => unknown } = $props();
  let open = $state(false);

  function pick(emoji: string) {
    value = emoji;
    open = false;
    onchange?.(emoji);
  }
</script>

<Popover bind:open label="Choose an emoji">
  {#snippet trigger(props)}
    <Button {...props} aria-label={label} data-square><span>{value}</span></Button>
  {/snippet}
  {#await loadEmoji()}<Loading />{:then all}<EmojiGrid
      {all}
      onpick={pick}
    />{:catch error}<ErrorState {error} compact />{/await}
</Popover>

<style>
  span {
    font-size: var(--text-xl);
  }
</style>
