<script lang="ts">
  import { useShared } from '../../app/shared.svelte';
  import { TypedSetting } from '../../app/typed-setting.svelte';
  import { Row, TextInput } from '../../components';

  let { saved }: { saved: number } = $props();
  const shared = useShared();
  const turns = new TypedSetting(() => String(saved), save);

  async function save(text: string) {
    const digits = text.trim().replace(/,(?=\d{3}$)/, '');
    if (!/^\d{1,9}$/.test(digits))
      throw new Error(`“${text}” is not a whole number from 1 to 1,000.`);
    await shared.editSetting({ set: 'max_unattended_turns', to: Number(digits) });
  }
</script>

<Row
  label="Unattended turns in a row"
  hint="After this many on a ticket with no person involved, it pauses and asks."
  error={turns.error}
>
  <TextInput
    inputmode="numeric"
    bind:value={turns.value}
    onblur={turns.save}
    onEnter={turns.save}
  />
</Row>
