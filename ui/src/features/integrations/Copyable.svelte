<script lang="ts">
  import { CopyButton } from '../../components';
  import { useField } from '../../components/field';
  import { scrollable } from '../../lib/scrollable';

  let { text, what }: { text: string; what: string } = $props();
  const field = useField();
</script>

<div>
  <output class="mono" id={field().id} {@attach scrollable}>{text}</output>
  <CopyButton {text} label="Copy {what}" />
</div>

<style>
  div {
    display: flex;
    align-items: flex-start;
    gap: 8px;
    padding: 4px 4px 4px 10px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sidebar);
  }
  output {
    flex: 1;
    align-self: center;
    min-width: 0;
    padding: 3px 0;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
    -webkit-user-select: text;
    user-select: text;
  }
</style>
