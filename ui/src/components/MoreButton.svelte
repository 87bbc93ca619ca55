<script lang="ts">
  import type { HTMLButtonAttributes } from 'svelte/elements';

  let { size = 'md', ...rest }: HTMLButtonAttributes & { size?: 'sm' | 'md' } = $props();
</script>

<!-- Every row has one, so its dots are text and not an icon. -->
<button type="button" class="ui-button" data-variant="ghost" data-size={size} data-square {...rest}
></button>

<style>
  button::before {
    content: '···';
    font-size: var(--text-xl);
    font-weight: 700;
    letter-spacing: -0.04em;
  }
</style>
