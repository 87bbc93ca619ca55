<script lang="ts">
  import { loadEmoji } from '../lib/emoji';
  import Button from './Button.svelte';
  import EmojiGrid from './EmojiGrid.svelte';
  import ErrorState from './ErrorState.svelte';
  import Loading from './Loading.svelte';
  import Popover from './Popover.svelte';

  let { value = $bindable() }: { value: string } = $props();
  let open = $state(false);

  function pick(emoji: string) {
    value = emoji;
    open = false;
  }
</script>

<Popover bind:open label="Choose an emoji">
  {#snippet trigger(props)}
    <Button {...props} aria-label="Icon" data-square><span>{value}</span></Button>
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
