<script lang="ts">
  import type { HTMLButtonAttributes } from 'svelte/elements';
  import Spinner from './Spinner.svelte';
  import type { ButtonVariant, Icon } from './types';

  interface Props extends HTMLButtonAttributes {
    variant?: ButtonVariant;
    size?: 'sm' | 'md' | 'lg';
    icon?: Icon;
    iconEnd?: Icon;
    busy?: boolean;
  }

  let {
    variant = 'secondary',
    size = 'md',
    icon: Start,
    iconEnd: End,
    busy = false,
    class: className,
    onclick,
    children,
    ...rest
  }: Props = $props();
</script>

<!-- A busy button ignores clicks instead of being disabled, which would drop the focus. -->
<button
  type="button"
  class={['ui-button', className]}
  data-variant={variant}
  data-size={size}
  aria-busy={busy || undefined}
  onclick={(event) => (busy ? event.preventDefault() : onclick?.(event))}
  {...rest}
>
  {#if busy}<Spinner size={13} />{:else if Start}<Start size={children ? 14 : 15} />{/if}
  {@render children?.()}
  {#if End}<End size={13} />{/if}
</button>
