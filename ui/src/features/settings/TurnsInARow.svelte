<script lang="ts">
  import { useShared } from '../../app/shared.svelte';
  import { Row, TextInput } from '../../components';
  import { errorMessage } from '../../lib/text';

  let { saved }: { saved: number } = $props();
  const shared = useShared();
  let typed = $state<string>();
  let error = $state<string>();

  async function save() {
    const text = typed;
    if (text === undefined) return;
    const digits = text.trim().replace(/,(?=\d{3}$)/, '');
    try {
      if (!/^\d{1,9}$/.test(digits))
        throw new Error(`“${text}” is not a whole number from 1 to 1,000.`);
      await shared.editSetting({ set: 'max_unattended_turns', to: Number(digits) });
      if (typed === text) typed = undefined;
    } catch (refusal) {
      error = errorMessage(refusal);
    }
  }
</script>

<Row
  label="Unattended turns in a row"
  hint="After this many on a ticket with no person involved, it pauses and asks."
  {error}
>
  <TextInput
    inputmode="numeric"
    bind:value={() => typed ?? String(saved), (text) => (typed = text)}
    oninput={() => (error = undefined)}
    onblur={save}
    onEnter={save}
  />
</Row>
