<script lang="ts">
  import { Overlays } from './components';
</script>

<Overlays />
