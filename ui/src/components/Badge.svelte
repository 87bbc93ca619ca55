<script lang="ts">
  import type { HTMLAttributes } from 'svelte/elements';
  import type { Icon, Tone } from './types';

  interface Props extends HTMLAttributes<HTMLSpanElement> {
    tone?: Tone;
    icon?: Icon;
  }

  let { tone = 'neutral', icon: Glyph, class: className, children, ...rest }: Props = $props();
</script>

<span class={['badge', className]} data-tone={tone} {...rest}>
  {#if Glyph}<Glyph size={11} />{/if}
  <span class="truncate">{@render children?.()}</span>
</span>

<style>
  .badge {
    display: inline-flex;
    flex: none;
    align-items: center;
    gap: 4px;
    max-width: 100%;
    height: 18px;
    padding: 0 7px;
    border-radius: 9px;
    background: var(--tone-soft);
    color: var(--tone);
    font-size: var(--text-xs);
    font-weight: 500;
  }
</style>
