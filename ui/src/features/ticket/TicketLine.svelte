<script lang="ts">
  import { attempt } from '../../app/attempt';
  import ConflictChoice from '../../app/ConflictChoice.svelte';
  import { Edits } from '../../app/edits.svelte';
  import { toAppError } from '../../app/errors';
  import { InlineEdit } from '../../components';

  interface Props {
    value: string;
    label: string;
    placeholder?: string;
    /** Where a text that lost a conflict waits until the person chooses. */
    memo: string;
    /** Throws to refuse. */
    save: (text: string, base: string) => Promise<unknown>;
  }

  let { value, label, placeholder, memo, save }: Props = $props();
  const conflict = new Edits(
    () => memo,
    () => ({ text: value }),
  );

  async function submit(text: string, base: string) {
    try {
      await save(text, base);
      conflict.discard();
    } catch (thrown) {
      if (toAppError(thrown).code !== 'conflict') throw thrown;
      conflict.values.text = text;
    }
  }
</script>

<div class="line"><InlineEdit wrap {value} {label} {placeholder} onsave={submit} /></div>
{#if conflict.dirty}
  <div class="conflict">
    <ConflictChoice
      subject="“{label}”"
      mine={conflict.values.text}
      theirs={value}
      onKeepMine={() => attempt(submit(conflict.values.text, value))}
      onTakeTheirs={() => conflict.discard()}
    />
  </div>
{/if}

<style>
  .line {
    display: flex;
    min-width: 0;
  }
  .conflict {
    grid-column: 1 / -1;
    margin: 6px 0;
  }
</style>
