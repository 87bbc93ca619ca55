<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import { errorMessage } from '../lib/text';
  import Button from './Button.svelte';
  import EmptyState from './EmptyState.svelte';

  interface Props {
    error: unknown;
    title?: string;
    compact?: boolean;
    onretry?: () => unknown;
  }

  let { error, title = 'This could not be loaded', compact, onretry }: Props = $props();
</script>

<EmptyState {title} description={errorMessage(error)} icon={CircleAlert} tone="danger" {compact}>
  {#if onretry}<Button onclick={() => onretry()}>Try again</Button>{/if}
</EmptyState>
