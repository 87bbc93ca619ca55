<script lang="ts">
  import { refetch } from '../../app/changes';
  import { Submission } from '../../app/submission.svelte';
  import { commands, type ApiStatus } from '../../bindings';
  import { Banner, Row, Section, TextInput } from '../../components';
  import Copyable from './Copyable.svelte';
  import { refusal } from './integrations';

  let { api }: { api: ApiStatus } = $props();
  const submission = new Submission();
  let typed = $state<string>();

  async function savePort() {
    if (typed === undefined) return;
    const to = Number(typed);
    if (!/^\d+$/.test(typed.trim()) || to < 1 || to > 65_535) {
      throw refusal('port', 'A port is a whole number between 1 and 65535.');
    }
    await commands.settingsEdit({ set: 'port', to });
    await refetch([{ type: 'api' }]);
    typed = undefined;
  }

  // Submission would pull the focus back to a refused port each time it left.
  const save = () => submission.error ?? submission.run(savePort);
</script>

<Section
  title="REST API"
  description="Only this machine can reach it, and only with a token. Each project turns it on in its ticket settings."
>
  {#if api.url}
    <Row label="Listening at">
      <div class="url"><Copyable text="{api.url}/api" what="base URL" /></div>
    </Row>
  {:else}
    <div><Banner tone="danger" title="The API is not listening.">{api.problem}</Banner></div>
  {/if}
  <Row label="Port" hint="It stays the same across launches." error={submission.error?.message}>
    <TextInput
      inputmode="numeric"
      bind:value={() => typed ?? String(api.port || ''), (text) => (typed = text)}
      oninput={() => (submission.error = undefined)}
      onblur={save}
      onEnter={save}
    />
  </Row>
</Section>

<style>
  .url {
    flex: 1;
    min-width: 0;
  }
</style>
