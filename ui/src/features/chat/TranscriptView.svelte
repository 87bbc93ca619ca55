<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import MessageSquare from '@lucide/svelte/icons/message-square';
  import { tick, untrack } from 'svelte';
  import type { ChatView } from '../../bindings';
  import { Button, EmptyState, ErrorState, Loading } from '../../components';
  import { Follower } from './follower.svelte';
  import Notice from './Notice.svelte';
  import PermissionCard from './PermissionCard.svelte';
  import Reply from './Reply.svelte';
  import { pendingKeys } from './stream';
  import { Transcript } from './transcript.svelte';
  import TurnStatus from './TurnStatus.svelte';
  import UserMessage from './UserMessage.svelte';

  /** `folder` is where the agent runs, as people see it. */
  let { chat, folder }: { chat: ChatView; folder: string } = $props();
  const transcript = new Transcript(untrack(() => chat.id));
  const follower = new Follower();

  const turns = $derived(transcript.turns ?? []);
  const unsent = $derived(chat.activity.state === 'unsent');
  const pending = $derived(pendingKeys(turns, chat.pending));
  const pendingMark = $derived(
    unsent ? 'Not sent' : chat.activity.state === 'starting' ? undefined : 'Queued',
  );
  const obstacle = $derived(unsent ? turns.findLast((turn) => turn.role !== 'user') : undefined);

  export const toEnd = follower.toEnd;

  const showEarlier = () => follower.holdStill(() => transcript.showEarlier().then(tick));
</script>

<div class="frame">
  <div class="view" role="log" aria-label="Transcript" aria-live="off" {@attach follower.attach}>
    <div class="content">
      {#if transcript.earlier > 0}
        <p class="earlier">
          <Button size="sm" onclick={showEarlier}>Show earlier messages</Button>
        </p>
      {/if}
      {#each turns as turn (turn.key)}
        {#if turn.role === 'user'}
          <UserMessage {turn} pending={pending.includes(turn.key) ? pendingMark : undefined} />
        {:else if turn.role === 'assistant'}
          <Reply {turn} {chat} />
        {:else}
          <Notice {turn} {chat} current={turn === obstacle} />
        {/if}
      {/each}
      {#if transcript.error}
        <ErrorState
          title="The transcript could not be loaded"
          error={transcript.error}
          onretry={transcript.refresh}
        />
      {:else if !transcript.turns}
        <Loading />
      {:else if turns.length === 0}
        <EmptyState icon={MessageSquare} title="No messages yet" description="Write one below." />
      {/if}
      {#each chat.requests as request (request.id)}
        <PermissionCard chat={chat.id} {request} {folder} />
      {/each}
      <TurnStatus {chat} />
    </div>
  </div>
  {#if !follower.following}
    <div class="latest">
      <Button size="sm" icon={ArrowDown} onclick={toEnd}>
        {chat.requests.length > 0 ? 'Waiting for your approval' : 'Latest'}
      </Button>
    </div>
  {/if}
</div>

<style>
  .frame {
    position: relative;
    flex: 1;
    min-height: 0;
  }
  /* The scrollbar's 10px are always kept, and matched on the left. */
  .view {
    height: 100%;
    padding: 0 14px 0 24px;
    overflow: hidden scroll;
  }
  .content {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 14px;
    max-width: var(--chat-width);
    margin: 0 auto;
    padding: 20px 0;
    font-size: var(--text-lg);
  }
  .earlier {
    text-align: center;
  }
  .latest {
    position: absolute;
    bottom: 10px;
    left: 50%;
    translate: -50%;
    border-radius: var(--radius-sm);
    box-shadow: var(--shadow-lg);
  }
</style>
