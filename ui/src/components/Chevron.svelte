<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';

  let { open }: { open: boolean } = $props();
</script>

<span class={['muted', { open }]}><ChevronRight size={13} /></span>

<style>
  span {
    display: flex;
    transition: rotate var(--quick);
  }
  .open {
    rotate: 90deg;
  }
</style>
