<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import IconButton from './IconButton.svelte';

  interface Props {
    /** What is paged, newest first: "deliveries". */
    what: string;
    offset: number;
    size: number;
    /** `null` where more follow, and have not been counted. */
    total: number | null;
  }

  let { what, offset = $bindable(), size, total }: Props = $props();
  const end = $derived(Math.min(offset + size, total ?? Infinity));
</script>

<span class="ui-hint numeric">{offset + 1}–{end} of {total ?? 'many'}</span>
<IconButton
  icon={ChevronLeft}
  label="Newer {what}"
  size="sm"
  disabled={offset === 0}
  onclick={() => (offset -= size)}
/>
<IconButton
  icon={ChevronRight}
  label="Older {what}"
  size="sm"
  disabled={end === total}
  onclick={() => (offset += size)}
/>
