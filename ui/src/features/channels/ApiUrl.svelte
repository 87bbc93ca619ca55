<script lang="ts">
  import { Submission } from '../../app/submission.svelte';
  import type { ChannelView } from '../../bindings';
  import { Field, Fold, TextInput } from '../../components';
  import { change, KIND_NAMES } from './channels';

  let { channel }: { channel: ChannelView } = $props();
  const submission = new Submission();
  let typed = $state<string>();

  async function saveUrl() {
    if (typed === undefined) return;
    await change(channel.id, { api_url: typed });
    typed = undefined;
  }

  // Submission would pull the focus back to a refused URL each time it left.
  const save = () => submission.error ?? submission.run(saveUrl);
</script>

<Fold label="Advanced" startsOpen={channel.api_url !== ''}>
  <Field
    label="API URL"
    hint="For a proxy or a server of your own. The tokens are sent to it."
    error={submission.error?.message}
  >
    <TextInput
      mono
      placeholder="{KIND_NAMES[channel.kind]}’s own"
      bind:value={() => typed ?? channel.api_url, (text) => (typed = text)}
      oninput={() => (submission.error = undefined)}
      onblur={save}
      onEnter={save}
    />
  </Field>
</Fold>
