<script lang="ts">
  import type { HTMLInputAttributes } from 'svelte/elements';
  import { isComposing, isEnter } from '../lib/keys';
  import { useField } from './field';

  interface Props extends HTMLInputAttributes {
    ref?: HTMLInputElement;
    mono?: boolean;
    onEnter?: () => unknown;
  }

  let {
    value = $bindable(),
    ref = $bindable(),
    mono = false,
    class: className,
    onEnter,
    onkeydown,
    ...rest
  }: Props = $props();
  const field = useField();

  const handleKey: Props['onkeydown'] = (event) => {
    // Keeps an IME's Enter from submitting the form around the input.
    if (event.key === 'Enter' && isComposing(event)) return event.preventDefault();
    onkeydown?.(event);
    if (!onEnter || event.defaultPrevented || !isEnter(event)) return;
    event.preventDefault();
    onEnter();
  };
</script>

<input
  bind:this={ref}
  bind:value
  class={['ui-input', { mono }, className]}
  autocomplete="off"
  spellcheck="false"
  onkeydown={handleKey}
  {...field()}
  {...rest}
/>
