<script lang="ts">
  import type { SessionId, TurnView } from '../../bindings';
  import { widgetFences } from './fences';

  let { chat, turn }: { chat: SessionId; turn: TurnView } = $props();
  const texts = $derived(turn.blocks.flatMap((block) => (block.type === 'text' ? block.text : [])));
</script>

{#if turn.revision === null}
  {#each texts.flatMap(widgetFences) as fence, place (`${chat}:${place}`)}
    <pre>{fence.type === 'html' ? fence.html : fence.path}</pre>
  {/each}
{/if}
