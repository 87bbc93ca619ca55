<script lang="ts">
  import CodeText from './CodeText.svelte';

  let { diff }: { diff: string } = $props();
</script>

<CodeText text={diff} label="Changes" diff />
