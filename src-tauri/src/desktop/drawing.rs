//! Without a graphics card WebKitGTK imitates one, which doubles the page's memory and work.

use std::env;
use std::path::Path;

/// Those of Mesa, of NVIDIA's own driver and of WSL.
const CARDS: [&str; 3] = ["/dev/dri/renderD128", "/dev/nvidiactl", "/dev/dxg"];

/// Has the processor draw directly where there is no card. Call it before any thread starts.
#[expect(unsafe_code, reason = "WebKit reads this choice from the environment")]
pub fn suit_the_machine() {
    let has_card = CARDS.iter().any(|device| Path::new(device).exists());
    if !has_card && env::var_os("WEBKIT_DISABLE_COMPOSITING_MODE").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { env::set_var("WEBKIT_DISABLE_COMPOSITING_MODE", "1") };
    }
}
