<script lang="ts">
  import CodeBlock from '../../components/CodeBlock.svelte';
  import { shownPart } from './artifacts';

  let { text, language = '', full }: { text: string; language?: string; full: boolean } = $props();
</script>

<div class={['ui-prose', { full }]}><CodeBlock code={shownPart(text)} {language} /></div>

<style>
  div {
    padding: 0 6px 6px;
  }
  .full {
    padding: 12px;
  }
  div:not(.full) {
    max-height: 360px;
    overflow-y: auto;
  }
</style>
