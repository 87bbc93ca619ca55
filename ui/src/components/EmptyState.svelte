<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Icon, Tone } from './types';

  interface Props {
    title: string;
    description?: string;
    icon?: Icon;
    tone?: Tone;
    compact?: boolean;
    children?: Snippet;
  }

  let {
    title,
    description,
    icon: Glyph,
    tone = 'neutral',
    compact = false,
    children,
  }: Props = $props();
</script>

<div class={['empty', { compact }]} role={tone === 'danger' ? 'alert' : undefined}>
  {#if Glyph}<span data-tone={tone}><Glyph size={18} /></span>{/if}
  <h3>{title}</h3>
  {#if description}<p class="muted">{description}</p>{/if}
  {#if children}<div class="actions">{@render children()}</div>{/if}
</div>

<style>
  .empty {
    display: flex;
    flex: 1;
    flex-direction: column;
    align-items: center;
    justify-content: center;
    gap: 4px;
    padding: 48px 24px;
    font-size: var(--text-lg);
    text-align: center;
    overflow-wrap: anywhere;
  }
  .compact {
    padding: 18px 12px;
    font-size: var(--text-md);
  }
  span {
    display: grid;
    margin-bottom: 8px;
    padding: 9px;
    border-radius: var(--radius-lg);
    background: var(--tone-soft);
    color: var(--tone);
  }
  p {
    max-width: 380px;
    font-size: var(--text-md);
  }
  .actions {
    display: flex;
    gap: 8px;
    margin-top: 10px;
  }
</style>
