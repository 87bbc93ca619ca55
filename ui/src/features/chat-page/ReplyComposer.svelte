<script lang="ts">
  import CircleStop from '@lucide/svelte/icons/circle-stop';
  import { onMount } from 'svelte';
  import { attempt } from '../../app/attempt';
  import {
    commands,
    type ChatEdit,
    type ChatView,
    type PermissionMode,
    type Upload,
  } from '../../bindings';
  import { Button } from '../../components';
  import { touch } from '../../lib/device';
  import { isUnderWay } from '../chat/activity';
  import Composer from '../composer/Composer.svelte';
  import { replyDraftKey } from '../composer/draft.svelte';
  import PermissionSelect from '../permissions/PermissionSelect.svelte';
  import PresetSelect from '../presets/PresetSelect.svelte';
  import ModelSelect from '../providers/ModelSelect.svelte';
  import ProviderSelect from '../providers/ProviderSelect.svelte';
  import ChatGrants from './ChatGrants.svelte';

  interface Props {
    chat: ChatView;
    takesFocus: boolean;
    /** Of provider, model, preset and permissions. */
    hasChoices: boolean;
    onsent: () => void;
  }

  let { chat, takesFocus, hasChoices, onsent }: Props = $props();
  let composer = $state<Composer>();
  const underWay = $derived(isUnderWay(chat.activity));
  const hasProcess = $derived(chat.has_process);
  /** What was last changed that the live process does not know of. */
  let changed = $state<ChatEdit['set']>();

  $effect(() => {
    if (!hasProcess) changed = undefined;
  });

  onMount(() => {
    if (takesFocus && !touch.current) composer?.focus();
  });

  async function send(text: string, files: Upload[]) {
    await commands.chatSend(chat.id, text, files);
    if (changed !== 'preset') changed = undefined;
    onsent();
  }

  async function stop() {
    if (!touch.current) composer?.focus();
    await attempt(commands.agentStop(chat.id));
  }

  async function change(edit: ChatEdit) {
    if (await attempt(commands.chatEdit(chat.id, edit)))
      changed = hasProcess ? edit.set : undefined;
  }

  function setPermissions(mode: PermissionMode | undefined) {
    const to = mode === chat.project_permission_mode ? null : mode;
    void change({ set: 'permission_mode', to });
  }
</script>

<Composer
  bind:this={composer}
  draftKey={replyDraftKey(chat.id)}
  placeholder={underWay ? 'Queue the next message' : 'Reply'}
  sendLabel={underWay ? 'Queue' : 'Send'}
  composing={{ type: 'chat', id: chat.id }}
  provider={chat.provider}
  upcoming={() => (hasProcess || underWay ? undefined : { chat: chat.id })}
  onsend={send}
>
  {#snippet header()}
    {#if changed === 'preset'}
      <p class="ui-hint" role="status">
        The preset applies when the agent next starts.
        <button type="button" onclick={() => attempt(commands.agentEnd(chat.id))}>
          End its process now
        </button>
      </p>
    {:else if changed}
      <p class="ui-hint" role="status">This change applies from your next message.</p>
    {/if}
  {/snippet}
  {#snippet controls()}
    {#if hasChoices}
      <ProviderSelect
        isOnRunner={Boolean(chat.runner)}
        label="Provider"
        variant="ghost"
        bind:value={
          () => chat.provider, (to = chat.provider) => void change({ set: 'provider', to })
        }
      />
      <ModelSelect
        label="Model"
        variant="ghost"
        provider={chat.provider}
        bind:value={() => chat.model, (to) => void change({ set: 'model', to })}
      />
      <PresetSelect
        label="Preset"
        variant="ghost"
        bind:value={() => chat.preset ?? '', (to) => void (to && change({ set: 'preset', to }))}
      />
      <PermissionSelect
        label="Permissions"
        variant="ghost"
        bind:value={() => chat.permission_mode ?? chat.project_permission_mode, setPermissions}
      />
    {/if}
    {#if chat.allowed.length > 0}<ChatGrants {chat} />{/if}
  {/snippet}
  {#snippet actions()}
    {#if underWay}<Button icon={CircleStop} onclick={stop}>Stop</Button>{/if}
  {/snippet}
</Composer>

<style>
  button {
    color: var(--text);
    text-decoration: underline;
    text-underline-offset: 2px;
  }
</style>
