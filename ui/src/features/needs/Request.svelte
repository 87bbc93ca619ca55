<script lang="ts">
  import { Live } from '../../app/live.svelte';
  import Loaded from '../../app/Loaded.svelte';
  import { commands, type RequestView, type SessionId } from '../../bindings';
  import PermissionCard from '../chat/PermissionCard.svelte';

  let { chat, request }: { chat: SessionId; request: RequestView } = $props();
  const id = $derived(chat);
  const folder = new Live(async () => {
    const { old_folder, folder, project } = await commands.chatGet(id);
    const home = project ? (await commands.projectGet(project)).folder : undefined;
    const runsIn = old_folder ?? folder;
    return runsIn === home?.path ? home.shown : runsIn;
  });
</script>

<Loaded from={folder} compact>
  {#snippet children(folder)}<PermissionCard {chat} {request} {folder} bare />{/snippet}
</Loaded>
