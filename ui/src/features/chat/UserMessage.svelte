<script lang="ts">
  import AlarmClock from '@lucide/svelte/icons/alarm-clock';
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import type { TurnView } from '../../bindings';
  import { Badge } from '../../components';
  import { fullTime } from '../../lib/time';
  import { originName } from './activity';
  import Disclosure from './Disclosure.svelte';
  import { textOf } from './stream';

  /** `pending` says why the agent does not have the message yet. */
  let { turn, pending }: { turn: TurnView; pending?: string } = $props();
  const text = $derived(textOf(turn));
  const from = $derived(turn.source && turn.source !== 'ui' && `From ${originName(turn.source)}`);
</script>

{#if turn.source === 'ticket'}
  <article aria-label="Follow-up from Sconce">
    <Disclosure
      icon={AlarmClock}
      label="Follow-up from Sconce"
      subject={pending ?? fullTime(turn.at)}
    >
      <p class="words muted">{text}</p>
    </Disclosure>
  </article>
{:else}
  <article class="message" aria-label="Sent message">
    {#if text}<p class={['words bubble', { pending }]} title={fullTime(turn.at)}>{text}</p>{/if}
    {#each turn.attachments as { id, name } (id)}<Badge icon={Paperclip}>{name}</Badge>{/each}
    {#if from || pending}<p class="ui-hint">{[from, pending].filter(Boolean).join(' · ')}</p>{/if}
  </article>
{/if}

<style>
  .message {
    display: flex;
    flex-direction: column;
    align-items: flex-end;
    gap: 4px;
  }
  .words {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
  .bubble {
    max-width: 85%;
    padding: 7px 13px;
    border: 1px solid transparent;
    border-radius: var(--radius-lg);
    background: var(--hover);
    line-height: 1.5;
  }
  .pending {
    border: 1px dashed var(--line-strong);
    background: none;
  }
</style>
