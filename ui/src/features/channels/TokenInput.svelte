<script lang="ts">
  import { Submission } from '../../app/submission.svelte';
  import type { ChannelView } from '../../bindings';
  import { Button, Field, TextInput } from '../../components';
  import { change } from './channels';

  interface Props {
    channel: ChannelView;
    which: 'bot_token' | 'app_token';
    label: string;
    placeholder: string;
  }

  let { channel, which, label, placeholder }: Props = $props();
  const submission = new Submission();
  // A secret stays out of the drafts, which are written to disk.
  let typed = $state('');

  async function save() {
    if (!typed.trim()) return;
    await submission.run(async () => {
      await change(channel.id, { [which]: typed });
      typed = '';
    });
  }
</script>

<Field {label} error={submission.error?.message}>
  <TextInput
    type="password"
    placeholder={channel[`has_${which}`] ? 'Saved. Paste another to replace it.' : placeholder}
    bind:value={typed}
    oninput={() => (submission.error = undefined)}
    onEnter={save}
  />
  <Button disabled={!typed.trim()} busy={submission.busy} onclick={save}>Save</Button>
</Field>
