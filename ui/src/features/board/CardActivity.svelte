<script lang="ts">
  import AlarmClock from '@lucide/svelte/icons/alarm-clock';
  import type { Card } from '../../bindings';
  import { now } from '../../lib/clock';
  import { plural } from '../../lib/text';
  import { fullTime, relativeTime } from '../../lib/time';
  import ChatLink from '../chat/ChatLink.svelte';

  let { card, onopen }: { card: Card; onopen: () => void } = $props();
  const beyond = $derived(card.chat_count - card.chats.length);
</script>

{#if card.chat_count > 0 || card.followup_at}
  <div class="activity">
    <div data-own-clicks>
      {#each card.chats as chat (chat.id)}<ChatLink {chat} variant="card" />{/each}
      {#if beyond > 0}
        <button type="button" class="muted" onclick={onopen}>{plural(beyond, 'more chat')}</button>
      {/if}
    </div>
    {#if card.followup_at}
      {const due = $derived(Date.parse(card.followup_at) <= now())}
      <p class={due ? 'due' : 'muted'} title={fullTime(card.followup_at)}>
        <AlarmClock size={12} />
        Follow-up {due ? 'due' : relativeTime(card.followup_at, now())}
      </p>
    {/if}
  </div>
{/if}

<style>
  .activity {
    width: calc(100% + 12px);
    margin: 8px -6px -6px;
    font-size: var(--text-sm);
  }
  .activity::before {
    content: '';
    display: block;
    margin: 0 6px 3px;
    border-top: 1px solid var(--line);
  }
  p,
  button {
    display: flex;
    align-items: center;
    gap: 5px;
    height: 26px;
    padding: 0 4px;
  }
  button {
    padding-left: 21px;
  }
  button:hover {
    color: var(--text);
  }
  .due {
    color: var(--accent);
  }
</style>
