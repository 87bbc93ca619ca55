<script lang="ts">
  import { Optimistic } from '../../app/optimistic.svelte';
  import { useShared } from '../../app/shared.svelte';
  import { Row, Switch } from '../../components';

  const shared = useShared();
  const paused = new Optimistic(
    () => shared.overview.value?.automation !== 'running',
    (to) => shared.editSetting({ set: 'automation_paused', to }),
  );
</script>

<Row label="Pause automation" hint="No autopilot, follow-ups or auto-resolves. Chats still run.">
  <Switch bind:checked={paused.value} />
</Row>
