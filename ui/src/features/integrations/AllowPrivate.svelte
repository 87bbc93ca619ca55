<script lang="ts">
  import { Checkbox } from '../../components';

  let { checked = $bindable() }: { checked: boolean } = $props();
</script>

<Checkbox
  label="Allow private addresses"
  hint="Lets it reach this machine and your network (allow_private)."
  bind:checked
/>
