<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { commands } from '../bindings';
  import { Button, TextInput } from '../components';
  import { attempt } from './attempt';

  interface Props {
    value: string;
    dialogTitle: string;
    placeholder: string;
    onEnter: () => unknown;
  }

  let { value = $bindable(), dialogTitle, placeholder, onEnter }: Props = $props();
  let choosing = $state(false);

  async function choose() {
    choosing = true;
    await attempt(async () => (value = (await commands.pickFolder(dialogTitle)) ?? value));
    choosing = false;
  }
</script>

<TextInput bind:value mono {placeholder} {onEnter} />
<Button icon={FolderOpen} busy={choosing} onclick={choose}>Choose…</Button>
