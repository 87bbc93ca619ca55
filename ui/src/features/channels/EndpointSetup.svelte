<script lang="ts">
  import { hrefOf } from '../../app/router.svelte';
  import type { ChannelView } from '../../bindings';
  import { Field, Fold } from '../../components';
  import Copyable from '../integrations/Copyable.svelte';
  import Steps from './Steps.svelte';

  let { channel }: { channel: ChannelView } = $props();
  const { connection, owner } = $derived(channel);

  const example = (url: string) =>
    [
      `curl "${url}/chat/completions"`,
      '-H "Authorization: Bearer $SCONCE_TOKEN"',
      `-d '{"messages": [{"role": "user", "content": "Hello"}]}'`,
    ].join(' \\\n  ');
</script>

<Fold label="Set-up" startsOpen>
  <Steps>
    <li>
      In <a href={hrefOf({ page: 'settings', section: 'api' })}>Settings → API</a>, create a token
      that acts as {owner.is_me ? 'you' : owner.name}. It is the API key.
    </li>
    {#if connection.state === 'connected'}
      <li>
        <p>
          Give your client this address. The model is a provider, such as
          <span class="mono">claude</span>; blank means the project’s.
        </p>
        <Field label="Base URL"><Copyable text={connection.identity} what="base URL" /></Field>
      </li>
      <li>
        <p>To try it, set <span class="mono">SCONCE_TOKEN</span> to the token and run this.</p>
        <Field label="Example">
          <Copyable text={example(connection.identity)} what="example" />
        </Field>
      </li>
    {:else if channel.enabled}
      <li>On that page, choose a port that is free. The address then appears here.</li>
    {:else}
      <li>Enable the channel. The address then appears here.</li>
    {/if}
  </Steps>
</Fold>
