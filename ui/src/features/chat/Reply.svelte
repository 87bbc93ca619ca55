<script lang="ts">
  import Brain from '@lucide/svelte/icons/brain';
  import { commands, type ChatView, type TurnView } from '../../bindings';
  import { Badge, Markdown } from '../../components';
  import Disclosure from './Disclosure.svelte';
  import PlanList from './PlanList.svelte';
  import ToolRow from './ToolRow.svelte';

  let { turn, chat }: { turn: TurnView; chat: ChatView } = $props();
  const live = $derived(turn.revision !== null);
  // A call that waits for permission is shown as its request.
  const asked = $derived(live ? chat.requests.map((request) => request.call.id) : []);
</script>

<article aria-label="Reply" aria-busy={live} class={{ muted: turn.silent }}>
  {#each turn.blocks as block, place (place)}
    {#if block.type === 'tool'}
      {#if !asked.includes(block.call.id)}
        <ToolRow
          {block}
          {live}
          folder={chat.folder}
          fetchWhole={() => commands.transcriptTool(chat.id, turn.key, block.call.id)}
        />
      {/if}
    {:else if block.type === 'plan'}
      <PlanList steps={block.steps} />
    {:else}
      {const text = $derived(block.text)}
      {#if block.type === 'text'}
        <div class="text"><Markdown {text} /></div>
      {:else}
        {const thinking = $derived(live && place === turn.blocks.length - 1)}
        <Disclosure
          icon={Brain}
          label={thinking ? 'Thinking' : 'Thought'}
          subject={text}
          busy={thinking}
        >
          <div class="muted"><Markdown {text} /></div>
        </Disclosure>
      {/if}
    {/if}
  {/each}
  {#if turn.silent || turn.interrupted || turn.is_error}
    <p class="marks">
      {#if turn.silent}<Badge title="Not sent to any channel">Silent</Badge>{/if}
      {#if turn.interrupted}<Badge>Interrupted</Badge>{/if}
      {#if turn.is_error}<Badge tone="danger">Ended with an error</Badge>{/if}
    </p>
  {/if}
</article>

<style>
  .text:not(:first-child) {
    margin-top: 8px;
  }
  .text:not(:last-child) {
    margin-bottom: 8px;
  }
  .marks {
    display: flex;
    gap: 6px;
    margin-top: 6px;
  }
</style>
