<script lang="ts">
  import { TypedSetting } from '../../app/typed-setting.svelte';
  import type { ChannelView } from '../../bindings';
  import { Field, Fold, TextInput } from '../../components';
  import { change, KIND_NAMES } from './channels';

  let { channel }: { channel: ChannelView } = $props();
  const url = new TypedSetting(
    () => channel.api_url,
    (api_url) => change(channel.id, { api_url }),
  );
</script>

<Fold label="Advanced" startsOpen={channel.api_url !== ''}>
  <Field
    label="API URL"
    hint="For a proxy or a server of your own. The tokens are sent to it."
    error={url.error}
  >
    <TextInput
      mono
      placeholder="{KIND_NAMES[channel.kind]}’s own"
      bind:value={url.value}
      onblur={url.save}
      onEnter={url.save}
    />
  </Field>
</Fold>
