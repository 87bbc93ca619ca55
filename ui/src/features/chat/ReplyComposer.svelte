<script lang="ts">
  import Square from '@lucide/svelte/icons/square';
  import { onMount } from 'svelte';
  import { attempt } from '../../app/attempt';
  import { commands, type ChatEdit, type ChatView, type PermissionMode } from '../../bindings';
  import { Button, toast } from '../../components';
  import { isUnderWay } from './activity';
  import Composer from './Composer.svelte';
  import PermissionSelect from './PermissionSelect.svelte';
  import PresetSelect from './PresetSelect.svelte';
  import ProviderSelect from './ProviderSelect.svelte';

  let { chat, onsent }: { chat: ChatView; onsent: () => void } = $props();
  let composer = $state<Composer>();
  const underWay = $derived(isUnderWay(chat.activity));

  onMount(() => composer?.focus());

  async function send(text: string) {
    await commands.chatSend(chat.id, text);
    onsent();
  }

  async function stop() {
    composer?.focus();
    await attempt(commands.agentStop(chat.id));
  }

  async function change(edit: ChatEdit) {
    const { id, has_process } = chat;
    if (!(await attempt(commands.chatEdit(id, edit))) || !has_process) return;
    if (edit.set !== 'preset') return toast('This applies from your next message.');
    toast('The preset applies when the agent next starts.', {
      action: { label: 'End process now', run: () => attempt(commands.agentEnd(id)) },
    });
  }

  function setPermissions(mode: PermissionMode | undefined) {
    const to = mode === chat.project_permission_mode ? null : mode;
    void change({ set: 'permission_mode', to });
  }
</script>

<Composer
  bind:this={composer}
  draftKey="chat:{chat.id}"
  placeholder={underWay ? 'Queue the next message' : 'Reply'}
  sendLabel={underWay ? 'Queue' : 'Send'}
  onsend={send}
>
  {#snippet controls()}
    <ProviderSelect
      label="Provider"
      variant="secondary"
      bind:value={() => chat.provider, (to = chat.provider) => void change({ set: 'provider', to })}
    />
    <PresetSelect
      label="Preset"
      variant="secondary"
      bind:value={() => chat.preset ?? '', (to) => void (to && change({ set: 'preset', to }))}
    />
    <PermissionSelect
      label="Permissions"
      variant="secondary"
      bind:value={() => chat.permission_mode ?? chat.project_permission_mode, setPermissions}
    />
  {/snippet}
  {#snippet actions()}
    {#if underWay}<Button icon={Square} onclick={stop}>Stop</Button>{/if}
  {/snippet}
</Composer>
